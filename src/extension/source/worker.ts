import { expose } from "comlink";
import { SourceFinder } from "./finder.ts";

expose(SourceFinder);

import { trialsIn } from "./trials.ts";

trialsIn("Firefox");

import { trialsIn } from "./trials.ts";

trialsIn("Chromium");

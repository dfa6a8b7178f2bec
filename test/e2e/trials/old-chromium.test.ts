import { trialsIn } from "./trials.ts";

trialsIn("the oldest Chromium");

import { startWorker } from "../worker/client.ts";
import { LiveCapture } from "./live/capture.ts";
import { setDark, show } from "./show.ts";

const dark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => setDark(dark.matches);
dark.addEventListener("change", followSystem);
followSystem();

// With no tab to inspect, only a recorder can feed this capture.
const capture = new LiveCapture({ inspecting: false });
void capture.startStoring();

show({ service: startWorker(), capture });

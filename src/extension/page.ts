import { startWorker } from "../worker/client.ts";
import { LiveCapture, type SavedCapture } from "./live/capture.ts";
import { setDark, show } from "./show.ts";

const dark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => setDark(dark.matches);
dark.addEventListener("change", followSystem);
followSystem();

const SAVED = "before-reload";

// Taken out at once: a duplicated tab gets a copy of sessionStorage, and must not write to the same session.
const before: { capture?: SavedCapture; openId?: string } = JSON.parse(sessionStorage.getItem(SAVED) ?? "{}");
sessionStorage.removeItem(SAVED);

// With no tab to inspect, only a recorder can feed this capture.
const capture = new LiveCapture({ inspecting: false, saved: before.capture });
const { session } = show({ service: startWorker(), capture });
if (before.openId && before.openId !== session.id.value) void session.open(before.openId);
capture.startStoring().catch(capture.fail);

addEventListener("pagehide", () => {
  sessionStorage.setItem(SAVED, JSON.stringify({ capture: capture.saved, openId: session.id.value }));
});

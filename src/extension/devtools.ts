import browser from "webextension-polyfill";
import { evaluate, onNavigated } from "./devtools-api.ts";
import { servePanel } from "./link.ts";
import { LiveCapture } from "./live/capture.ts";
import { InspectedTab } from "./live/inspected-tab.ts";
import { followTheme } from "./theme.ts";
import { onUncaught } from "./uncaught.ts";

// This page lives as long as DevTools does. The panel does not exist until its tab is first clicked.
const capture = new LiveCapture({ inspecting: true });
onUncaught(capture.fail);
const tab = new InspectedTab(capture);

const setSite = (url: string) => capture.setSite(new URL(url).host);
onNavigated.addListener(setSite);
evaluate("location.href").then((result) => result?.value && setSite(String(result.value)), capture.fail);

const watchTheme = followTheme();
const panelAddress = servePanel(capture, (panel) => {
  watchTheme((dark) => panel.setDark(dark));
  capture.startStoring().catch(capture.fail);
  tab.enterPage();
});
browser.devtools.panels.create("LLM", "/icon-32.png", panelAddress).catch(capture.fail);

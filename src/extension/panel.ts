import browser from "webextension-polyfill";
import { startWorker } from "../worker/client.ts";
import { joinDevTools } from "./link.ts";
import { setDark, show } from "./show.ts";

/** Only Chromium has it. */
const { openResource } = browser.devtools.panels as { openResource?(url: string, line: number, column: number): void };

show({
  service: startWorker(),
  capture: await joinDevTools(setDark),
  openSource: openResource && (({ url, line, column }) => openResource(url, line, column)),
});

import { chromium } from "@playwright/test";
import { ensureBrowser } from "../../src/cli/browser/install.ts";
import { LOOPBACK_ONLY, NO_UNSEEN_WORK } from "../../src/cli/browser/launch.ts";

/** What "Export HAR" in Chromium's Network panel writes, from the same code, without its file dialog. */
export const chromiumHar = (devtools, { sanitize }) =>
  devtools.evaluate(`(async () => {
    const { Writer } = (await import("./models/har/har.js")).Writer;
    const { NetworkLog } = (await import("./models/logs/logs.js")).NetworkLog;
    const { Progress, StringOutputStream } = await import("./core/common/common.js");
    const stream = new StringOutputStream.StringOutputStream();
    await Writer.write(stream, NetworkLog.instance().requests(), { sanitize: ${sanitize} }, new Progress.Progress());
    return stream.data();
  })()`);

/** What "Save All As HAR" in Firefox's Network panel writes, likewise. The panel must have been open all along. */
export const firefoxHar = (firefox) =>
  firefox.inToolbox(`const { panelWin } = toolbox.getPanel("netmonitor");
    const load = (path) => panelWin.windowRequire("devtools/client/netmonitor/src/" + path);
    const requests = load("selectors/index").getSortedRequests(panelWin.store.getState());
    const options = load("har/har-menu-utils").HarMenuUtils.getDefaultHarOptions(requests, panelWin.connector);
    return load("har/har-exporter").HarExporter.fetchHarData(options);`);

/** Runs the demo's conversation at each address, and gives the token counts that the page showed. */
export async function playwrightHar(urls, recordHar) {
  const browser = await chromium.launch({
    executablePath: ensureBrowser(),
    args: [...LOOPBACK_ONLY, ...NO_UNSEEN_WORK],
  });
  try {
    const context = await browser.newContext({ recordHar });
    const shown = [];
    for (const url of urls) {
      const page = await context.newPage();
      await page.goto(url);
      await page.click("#run-cold");
      await page.waitForSelector("main[data-status=done]");
      shown.push(...(await page.evaluate(SHOWN_TOKENS)));
    }
    await context.close();
    return shown;
  } finally {
    await browser.close();
  }
}

/** An expression for the demo's page: what the SDK reported of each call. */
export const SHOWN_TOKENS = `[...document.querySelectorAll(".answer[data-input]")].map(({ dataset }) => ({ input: +dataset.input, read: +dataset.read }))`;

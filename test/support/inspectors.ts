import { expect } from "vitest";
import { Analysis } from "../../src/core/analysis.ts";
import { storedSessions } from "./database.ts";
import { launch } from "./devtools.ts";
import { firefoxPath, inspectInFirefox } from "./firefox.ts";
import { oldChromium } from "./old-chromium.ts";
import { numberOf } from "./sdk-api.ts";
import { until } from "./until.ts";

// One way to work a page and its LLM tab, whatever the browser. Scripts are expressions, and may give a promise.

async function inChromium(url, program) {
  const app = await launch({ program });
  const tab = await app.inspect(url, { show: false });
  const log = `(await import("./models/logs/logs.js")).NetworkLog.NetworkLog.instance()`;
  return {
    tab,
    show: () => tab.show(),
    close: () => app.close(),
    inPage: (script) => tab.page.evaluate(script),
    inPanel: (script) => tab.panel.evaluate(script),
    keepLog: (keep) => tab.set("network-log.preserve-log", keep),
    clearLog: () => tab.devtools.evaluate(`(async () => ${log}.reset(true))()`),
  };
}

async function inFirefox(url) {
  const firefox = await inspectInFirefox(url);
  return {
    ...firefox,
    inPage: (script) => firefox.inPage(`return ${script}`),
    keepLog: (keep) => firefox.setPreference("devtools.netmonitor.persistlog", keep),
    clearLog: () =>
      firefox.inToolbox(`(await toolbox.getNetMonitorAPI()).actions.clearRequests({ isExplicitClear: true });`),
  };
}

const BROWSERS = {
  Chromium: (url) => inChromium(url),
  "the oldest Chromium": oldChromium() && ((url) => inChromium(url, oldChromium())),
  Firefox: firefoxPath && inFirefox,
};

export const has = (browser) => Boolean(BROWSERS[browser]);

export async function inspectIn(browser, url) {
  const driver = await BROWSERS[browser](url);
  const { inPage, inPanel } = driver;
  const textOf = (selector) =>
    inPanel(`[...document.querySelectorAll(${JSON.stringify(selector)})].map((one) => one.textContent).join(" ")`);
  const entered = () =>
    until(() => inPage(`Symbol.for("coldbyte.read") in window && !window.left && "askAll" in window`));
  const press = (selector) =>
    until(() => inPanel(`(document.querySelector(${JSON.stringify(selector)}).click(), true)`));
  const sessions = () => storedSessions({ evaluate: inPanel });
  return {
    ...driver,
    textOf,
    press,
    sessions,
    /** Resolves once Coldbyte is in a document that has not set `window.left`. */
    entered,
    async setPaused(paused) {
      await press("#record");
      await until(() => inPanel(`/^Resume/.test(document.querySelector("#record").ariaLabel) === ${paused}`));
    },
    async clear() {
      await press("#clear");
      await until(async () => (await textOf("#session")) === "New session" && !(await textOf(".status")));
    },
    /** Starts again from an empty panel and an empty store, with nothing having gone wrong. */
    async reset() {
      expect(await textOf(".notice.error")).toBe("");
      await this.clear();
      await press("[data-tab=sessions]");
      while ((await sessions()).length > 0) {
        await inPanel(`(document.querySelector("#delete") ?? document.querySelector("#delete-all"))?.click()`);
      }
      await press("[data-tab=requests]");
    },
    /** Waits until the panel has this many rows and none pending. */
    async seesRows(count) {
      await expect.poll(() => textOf(".status")).toMatch(new RegExp(`^${count} requests?(?!.*pending)`));
    },
  };
}

/** A stored session's calls in the order of their numbers, each with its exchange and its row. */
export function callsOf({ exchanges }) {
  const analysis = new Analysis();
  for (const exchange of exchanges) analysis.add(exchange);
  const rows = new Map(analysis.report().requests.map((row) => [row.id, row]));
  return exchanges
    .map((exchange) => ({ ...rows.get(exchange.id), number: numberOf(exchange.body), exchange }))
    .sort((a, b) => a.number - b.number);
}

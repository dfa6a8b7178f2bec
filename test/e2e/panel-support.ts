import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import axe from "axe-core";
import type { Frame, Page } from "puppeteer-core";
import { test as base, expect } from "vitest";
import { emptyDatabase } from "../support/database.ts";
import { type App, launch, type Tab, until } from "../support/devtools.ts";
import { click, importFile, textOf } from "../support/devtools-reading.ts";
import { type StubApi, startStubApi } from "../support/stub-api.ts";
import { harOf } from "../ui/captures.ts";

/** The real panel in real DevTools, worked as a user works it. */
export class User {
  constructor(
    readonly app: App,
    readonly tab: Tab,
    readonly api: StubApi,
  ) {}

  get panel() {
    return this.tab.panel;
  }

  async click(...selectors: string[]) {
    for (const selector of selectors) await click(this.panel, selector);
  }

  /** The browser learns of a scripted focus late, and sends keys elsewhere meanwhile; of a click, at once. */
  async focus(selector: string) {
    await this.click(".toolbar .divider");
    await this.panel.focus(selector);
  }

  /** "Control+e" holds the first key while it presses the second. */
  async press(...chords: string[]) {
    const { keyboard } = this.tab.devtools;
    for (const keys of chords.map((chord) => chord.split("+"))) {
      for (const key of keys) await keyboard.down(key);
      for (const key of keys.toReversed()) await keyboard.up(key);
    }
  }

  /** Replaces what a field holds. */
  async fill(selector: string, text: string) {
    await this.click(selector);
    await this.panel.$eval(selector, (input) => input.select());
    await this.press("Backspace");
    await this.tab.devtools.keyboard.type(text);
  }

  sees(selector: string) {
    return expect.poll(() => textOf(this.panel, selector));
  }

  seesEach(selector: string) {
    return expect.poll(() =>
      this.panel.$$eval(selector, (found) => found.map(({ textContent }) => textContent.trim())),
    );
  }

  seesRows() {
    return this.seesEach("[data-id] [data-column=row]");
  }

  isAt(selector: string) {
    return expect
      .poll(() => this.panel.evaluate((wanted) => document.activeElement.matches(wanted), selector))
      .toBe(true);
  }

  /** Whether the element is on screen with nothing over it. */
  hasInView(selector: string) {
    const inView = (element) => {
      const { left, top, height } = element.getClientRects()[0];
      return element.parentElement.contains(document.elementFromPoint(left + 1, top + height / 2));
    };
    return expect.poll(() => this.panel.$eval(selector, inView)).toBe(true);
  }

  async writeHar(entries, name = "run.har") {
    const path = join(this.app.folder, name);
    await writeFile(path, harOf(entries));
    return path;
  }

  async import(entries, name = "run.har") {
    await importFile(this.panel, await this.writeHar(entries, name));
    await this.sees("#session").toBe(name);
    await this.panel.waitForSelector(".summary");
  }

  /** What the clipboard holds, read by pasting into the inspected page. */
  async paste() {
    const { page, devtools } = this.tab;
    await page.evaluate(() => document.body.appendChild(document.createElement("textarea")).focus());
    await page.keyboard.press("v", { commands: ["Paste"] });
    await devtools.bringToFront();
    return page.evaluate(() => document.activeElement.value);
  }
}

export async function violations(view: Frame | Page) {
  await view.evaluate(`globalThis.axe || (() => { ${axe.source} })()`);
  const found = await view.evaluate(
    async () => (await globalThis.axe.run({ iframes: false, preload: false })).violations,
  );
  return found.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`),
  );
}

export const row = (number: number) => `#row-${number}`;
export const tab = (name: string) => `[data-tab=${name}]`;
export const button = (label: string) => `button::-p-text(${JSON.stringify(label)})`;

/** Puts a window back as it was when it opened, with nothing stored. Opening DevTools anew would take ten times as long. */
async function reset({ app, tab, api }: User) {
  for (const page of await app.browser.pages()) {
    if (page !== tab.page && !/^(about|devtools):/.test(page.url())) await page.close();
  }
  await tab.page.evaluate(async () => {
    for (const worker of (await navigator.serviceWorker?.getRegistrations()) ?? []) await worker.unregister();
  });
  await tab.page.goto(api.url);
  await tab.show();
  await tab.setTheme(app.look.theme);
  await tab.resize(app.look.width, app.look.height);
  await tab.panel.evaluate(async () => {
    const press = async (selector) => {
      document.querySelector(selector)?.click();
      await new Promise((resolve) => setTimeout(resolve, 0));
    };
    for (const selector of ["dialog .close", "#record[aria-label^=Resume]"]) await press(selector);
    while (/pending/.test(document.querySelector(".status")?.textContent)) await press("#tab-requests");
    await press("#clear");
    await press("#recorder:not([data-state=off])");
    while (document.querySelector("#recorder:not([data-state=off])")) await press("#disconnect");
  });
  await until(() => tab.panel.evaluate(async () => (await navigator.locks.query()).held.length === 0));
  await emptyDatabase(tab.panel);
  await tab.panel.evaluate("window.old = true, location.reload()");
  await until(() => tab.panel.evaluate(`!window.old && document.querySelector(".empty .button") !== null`));
}

/** Gives each test an empty panel, inspecting a page whose `call` reaches a stub API. A worker's tests share the browser. */
export const test = base.extend<{ user: User }>({
  shared: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const [api, app] = await Promise.all([startStubApi(), launch()]);
      const shared = { user: new User(app, await app.inspect(api.url), api), errors: [], used: false };
      shared.user.tab.devtools.on("pageerror", (error) => {
        if (String(error.stack).includes(app.origin)) shared.errors.push(error);
      });
      await use(shared);
      await app.close();
      api.close();
    },
    { scope: "worker" },
  ],
  user: async ({ shared }, use) => {
    if (shared.used) await reset(shared.user);
    shared.used = true;
    await until(() => shared.user.tab.page.evaluate(`Symbol.for("coldbyte.read") in window`));
    await use(shared.user);
    expect(shared.errors.splice(0)).toEqual([]);
    expect(await textOf(shared.user.panel, ".banners")).not.toContain("Capture failed");
  },
});

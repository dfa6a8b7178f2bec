import { once } from "node:events";
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Browser, Frame, Page } from "puppeteer-core";
import { openDevTools, showPanel } from "../../src/cli/browser/devtools.ts";
import { launchBrowser } from "../../src/cli/browser/launch.ts";
import { until } from "./until.ts";

export { until };

type Theme = "light" | "dark";

export interface Look {
  width: number;
  height: number;
  theme: Theme;
}

const BUILT = fileURLToPath(new URL("../../dist/chrome", import.meta.url));

/** Starts headless Chromium on a new profile, with the built extension. */
export async function launch({ extension = BUILT, program = undefined, ...look } = {}) {
  const folder = await mkdtemp(join(tmpdir(), "coldbyte-test-"));
  await cp(extension, join(folder, "extension"), { recursive: true });
  await mkdir(join(folder, "downloads"));
  const app = new App(folder, { width: 1400, height: 800, theme: "light", ...look }, program);
  await app.start();
  return app;
}

export class App {
  browser!: Browser;
  origin!: string;
  /** Scratch space, deleted by `close`. */
  readonly folder: string;
  readonly profile: string;
  readonly look: Look;
  readonly program?: string;

  constructor(folder: string, look: Look, program?: string) {
    this.program = program;
    this.folder = folder;
    this.profile = join(folder, "profile");
    this.look = look;
  }

  async start() {
    const { browser, extensionId } = await launchBrowser({
      extension: join(this.folder, "extension"),
      userDataDir: this.profile,
      executablePath: this.program,
      headless: true,
      downloadBehavior: { policy: "allow", downloadPath: join(this.folder, "downloads") },
    });
    this.browser = browser;
    this.origin = `chrome-extension://${extensionId}`;
  }

  /** Opens the address in a window of its own, then DevTools, then (unless `show` is false) the LLM tab. */
  async inspect(url: string, { show = true } = {}) {
    const page = await this.browser.newPage({ type: "window" });
    await page.goto(url);
    const tab = new Tab(page, await openDevTools(page));
    await tab.set("currentDockState", "undocked");
    await tab.set("ui-theme", this.look.theme === "dark" ? "dark" : "default");
    await tab.resize(this.look.width, this.look.height);
    if (show) await tab.show();
    return tab;
  }

  /** Opens what the toolbar icon opens. */
  async openPage() {
    const page = await this.browser.newPage({ type: "window" });
    await page.setViewport({ width: this.look.width, height: this.look.height });
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: this.look.theme }]);
    await page.goto(`${this.origin}/src/extension/page.html`);
    await page.waitForSelector("#root > *");
    return page;
  }

  /** Gives the file that the action downloads. */
  async download(action: () => Promise<unknown>) {
    const downloads = join(this.folder, "downloads");
    await action();
    const name = await until(async () => (await readdir(downloads)).find((one) => !/^\.|\.crdownload$/.test(one)));
    const path = join(await mkdtemp(join(this.folder, "saved-")), name);
    await rename(join(downloads, name), path);
    return { name, path, text: await readFile(path, "utf8") };
  }

  /** Starts the browser again on the same profile. With `kill`, it gets no chance to tidy up first. */
  async restart({ kill = false } = {}) {
    const child = this.browser.process();
    if (kill && child?.pid) {
      // Puppeteer makes the browser the leader of its own process group.
      process.kill(process.platform === "win32" ? child.pid : -child.pid, "SIGKILL");
      await once(child, "exit");
    } else {
      await this.browser.close();
    }
    await this.start();
  }

  async close() {
    await this.browser.close();
    await rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** An inspected page with its DevTools window. */
export class Tab {
  readonly page: Page;
  readonly devtools: Page;
  /** Set by `show`. */
  panel!: Frame;

  constructor(page: Page, devtools: Page) {
    this.page = page;
    this.devtools = devtools;
  }

  async show() {
    this.panel = await showPanel(this.devtools);
    await this.panel.waitForSelector("#root > *");
    return this.panel;
  }

  async resize(width: number, height: number) {
    await this.devtools.setViewport({ width, height });
    if (this.panel) await this.panel.waitForFunction((wanted) => innerWidth === wanted, {}, width);
  }

  async setTheme(theme: Theme) {
    await this.set("ui-theme", theme === "dark" ? "dark" : "default");
    await this.panel.waitForSelector(`html[data-theme=${theme}]`);
  }

  screenshot(path: string) {
    return this.devtools.screenshot({ path });
  }

  /** Changes one of DevTools' own settings. */
  async set(name: string, value: unknown) {
    const settings = `(await import("./core/common/common.js")).Settings.Settings.instance()`;
    await this.devtools.evaluate(`(async () => ${settings}.moduleSetting("${name}").set(${JSON.stringify(value)}))()`);
  }
}

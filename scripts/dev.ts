import { resolve } from "node:path";
import { build, type Rolldown } from "vite";
import { builtPath } from "../src/built.ts";
import { openDevTools, showPanel } from "../src/cli/browser/devtools.ts";
import { launchBrowser, loadExtension } from "../src/cli/browser/launch.ts";
import { startDemo } from "../src/demo/server.ts";
import { queue } from "../src/store/queue.ts";

// `npm run dev [-- URL]`: shows the demo, or URL, with DevTools on the LLM tab, and rebuilds and reloads on every save.

const extension = builtPath("chrome");
const profile = resolve("dist/dev-profile");
const inTurn = queue();
let loaded = false;

/** Resolves after the first build. Vite prints a build's errors itself, and tries again on the next save. */
async function watch(mode: string, reload?: () => Promise<unknown>): Promise<void> {
  const watcher = (await build({ mode, logLevel: "warn", build: { watch: {} } })) as Rolldown.RolldownWatcher;
  await new Promise<void>((built) =>
    watcher.on("event", ({ code }) => {
      if (code !== "BUNDLE_END") return;
      built();
      if (!loaded) return;
      inTurn(async () => {
        await reload?.();
        console.log(`Rebuilt ${mode}${reload ? " and reloaded" : ""}.`);
      }).catch(console.error);
    }),
  );
}

await Promise.all([watch("chrome", reloadExtension), watch("demo", () => page.reload()), watch("node")]);

const headless = process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY;
const { browser } = await launchBrowser({ extension, userDataDir: profile, headless, offline: headless });
browser.once("disconnected", () => process.exit());
const page = (await browser.pages())[0] ?? (await browser.newPage());
let devtools = await openDevTools(page);
await showPanel(devtools);
await page.goto(process.argv[2] ?? (await startDemo({ pace: 35 })).url);
loaded = true;
console.log(`Watching src${headless ? ", with no display to show the browser on" : ""}. Press Ctrl+C to stop.`);

/** DevTools loads an extension's pages only as it opens. Stored sessions stay; a reload renews the page's script. */
async function reloadExtension(): Promise<void> {
  if (!devtools.isClosed()) await devtools.close();
  await loadExtension(browser, extension, profile);
  await page.reload();
  devtools = await openDevTools(page);
  await showPanel(devtools);
}

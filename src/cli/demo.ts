import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Frame } from "puppeteer-core";
import { builtPath } from "../built.ts";
import { dollars, percent } from "../core/common/words.ts";
import type { Report } from "../core/contract/report.ts";
import { startDemo } from "../demo/server.ts";
import { renderReport } from "../export/render.ts";
import { startRecorder } from "../recorder/recorder.ts";
import { routeTo } from "../recorder/routes.ts";
import { openDevTools, showPanel } from "./browser/devtools.ts";
import { launchBrowser } from "./browser/launch.ts";
import { inspectInWindow } from "./browser/window.ts";
import { playDemo, startDemoScript } from "./play-demo.ts";
import { replaceFile } from "./replace-file.ts";
import { summaryText } from "./summary.ts";

const TITLE = "the Coldbyte demo";
const READING_PACE_MS = 35;

/** Opens the demo and runs its conversation once, so that there are misses to look at straight away. */
export async function showDemo(profile: string): Promise<void> {
  const demo = await startDemo({ pace: READING_PACE_MS });
  const recorder = await startRecorder({ routes: [routeTo(new URL(demo.url))] });
  demo.useRecorder(recorder);
  try {
    await inspectInWindow(demo.url, profile, startDemoScript);
  } finally {
    await recorder.close();
    await demo.close();
  }
}

export async function runHeadlessDemo(): Promise<void> {
  console.error("Running the demo in a headless browser, against a stand-in provider…");
  const downloads = await mkdtemp(join(tmpdir(), "coldbyte-"));
  const { broken, fixed } = await captureBothRuns(downloads).finally(() => rm(downloads, { recursive: true }));
  const path = reportPath();
  await replaceFile(path, renderReport(broken, "html", { title: TITLE }));
  console.log(`With a clock in the system prompt:\n\n${summaryText(broken).trimEnd()}\n`);
  console.log(`The same conversation without the clock: ${brief(fixed)}, against ${brief(broken)}.`);
  console.log(`Report: ${path}`);
}

const brief = ({ totals: { hitRate, costUsd } }: Report): string =>
  `hit rate ${hitRate === null ? "unknown" : percent(hitRate)} for ${costUsd === null ? "an unknown cost" : dollars(costUsd)}`;

/** Both results come out of the real panel, by its Export button. */
async function captureBothRuns(downloads: string): Promise<{ broken: Report; fixed: Report }> {
  const downloadBehavior = { policy: "allow", downloadPath: downloads } as const;
  const { browser } = await launchBrowser({ extension: builtPath("chrome"), downloadBehavior });
  const demo = await startDemo();

  async function capture(faults: string): Promise<Report> {
    const page = await browser.newPage({ type: "window" });
    await page.goto(`${demo.url}/?faults=${faults}`);
    const panel = await showPanel(await openDevTools(page));
    const calls = await playDemo(page, { cold: true });
    await panel.waitForSelector(`[role=grid][aria-rowcount="${calls + 1}"]`);
    return exportResult(panel, downloads);
  }

  try {
    return { broken: await capture("clock"), fixed: await capture("") };
  } finally {
    await browser.close();
    await demo.close();
  }
}

async function exportResult(panel: Frame, downloads: string): Promise<Report> {
  for (const name of await readdir(downloads)) await rm(join(downloads, name));
  for (const control of ["#export", "[data-format=json]", "#save"]) await panel.locator(control).click();
  for (let tries = 0; tries < 1200; tries++) {
    const name = (await readdir(downloads)).find((one) => one.endsWith(".json"));
    if (name) return JSON.parse(await readFile(join(downloads, name), "utf8"));
    await sleep(50);
  }
  throw new Error("The panel's export never arrived.");
}

/** Replaces the report of an earlier demo, and never one of the user's own. */
function reportPath(): string {
  for (let n = 1; ; n++) {
    const path = resolve(`coldbyte-report${n > 1 ? `-${n}` : ""}.html`);
    if (!existsSync(path) || readFileSync(path, "utf8").includes(`${TITLE}</title>`)) return path;
  }
}

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import pkg from "../../package.json" with { type: "json" };
import { scratch } from "../recorder/support.ts";
import { launch } from "../support/devtools.ts";
import { messagesBody } from "../support/stub-api.ts";

const run = async (cwd, command, args, env = {}) =>
  (await promisify(execFile)(command, args, { cwd, env: { ...process.env, NODE_ENV: undefined, ...env } })).stdout;

const entry = {
  startedDateTime: "2026-01-01T00:00:00Z",
  request: { method: "POST", url: "http://localhost/v1/messages", postData: { text: messagesBody("hello") } },
  response: { status: 200, content: { text: '{"type":"message","usage":{"input_tokens":12,"output_tokens":3}}' } },
};

const CONSUMER = `import { analyze, type Report } from "coldbyte";
const report: Report = await analyze("capture.har");
const output: number | null = report.totals.output;
// @ts-expect-error The types are real ones.
report.totals.nonsense;
console.log(output);`;

async function installAndUse(specifierIn, { headless = false } = {}) {
  const project = await mkdtemp(join(tmpdir(), "coldbyte-install-"));
  onTestFinished(() => rm(project, { recursive: true, force: true }));
  await writeFile(join(project, "package.json"), '{ "type": "module" }');
  await writeFile(join(project, "capture.har"), JSON.stringify({ log: { entries: [entry] } }));
  await writeFile(join(project, "consumer.ts"), CONSUMER);
  await run(project, "npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", await specifierIn(project)]);
  const coldbyte = join(project, "node_modules/.bin/coldbyte");

  const report = JSON.parse(await run(project, coldbyte, ["analyze", "capture.har", "--json"]));
  expect(report.totals).toMatchObject({ requests: 1, uncached: 12, output: 3 });

  await run(project, resolve("node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", "consumer.ts"]);
  expect((await run(project, process.execPath, ["consumer.js"])).trim()).toBe("3");

  // With no display, open prints the result and writes a report, sparing one that is not its own.
  await writeFile(join(project, "coldbyte-report.html"), "mine");
  const open = process.platform === "linux" && !headless ? ["open"] : ["open", "--headless"];
  const printed = await run(project, coldbyte, open, { DISPLAY: "", WAYLAND_DISPLAY: "" });
  expect(printed).toMatch(/without the clock: hit rate 8\d% .* against hit rate 0%/);
  expect(await readFile(join(project, "coldbyte-report.html"), "utf8")).toBe("mine");
  expect(await readFile(join(project, "coldbyte-report-2.html"), "utf8")).toContain("the Coldbyte demo</title>");
  for (const browser of ["chrome", "firefox"]) {
    expect(existsSync(join(project, "node_modules/coldbyte/dist", browser, "manifest.json"))).toBe(true);
  }
}

test("the packed package analyses, opens the demo and has typed exports", () =>
  installAndUse(async (project) => {
    await run(".", "npm", ["pack", "--ignore-scripts", "--pack-destination", project]);
    return join(project, `coldbyte-${pkg.version}.tgz`);
  }));

test.skipIf(!existsSync(".git"))("so does the last commit, installed from its git URL", { timeout: 600_000 }, () =>
  installAndUse(() => `git+${pathToFileURL(resolve("."))}`, { headless: true }),
);

test("the stores' zips hold a manifest that asks for no host, and all that it names", async () => {
  // Other tests are using dist.
  const folder = scratch();
  for (const browser of ["chrome", "firefox"]) {
    const build = ["build", "--mode", browser, "--outDir", join(folder, browser), "--", "--zip"];
    await run(".", resolve("node_modules/.bin/vite"), build);
    const files = unzipSync(await readFile(`${folder}/coldbyte-${pkg.version}-${browser}.zip`));
    const manifest = JSON.parse(Buffer.from(files["manifest.json"]).toString());
    expect(manifest).toMatchObject({ manifest_version: 3, version: pkg.version, permissions: ["unlimitedStorage"] });
    expect(Object.keys(manifest).filter((key) => /host|content_scripts|accessible|external/.test(key))).toEqual([]);
    const background = manifest.background.scripts ?? [manifest.background.service_worker];
    const named = [manifest.devtools_page, ...background, ...Object.values(manifest.icons), "src/extension/panel.html"];
    expect(Object.keys(files)).toEqual(expect.arrayContaining(named));
  }
});

test("the toolbar icon opens the extension's own page", async () => {
  const app = await launch();
  onTestFinished(() => app.close());
  const background = await (await app.browser.waitForTarget((target) => target.type() === "service_worker")).worker();
  await expect.poll(() => background.evaluate("chrome.action.onClicked.hasListeners()")).toBe(true);
  await background.evaluate("chrome.action.onClicked.dispatch({})");
  const page = await (await app.browser.waitForTarget((target) => target.url().endsWith("/page.html"))).page();
  expect(await page.waitForSelector("#import-file")).not.toBeNull();
});

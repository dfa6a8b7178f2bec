import { execFile } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { ensureBrowser } from "../../src/cli/browser/install.ts";
import { LOOPBACK_ONLY, NO_UNSEEN_WORK } from "../../src/cli/browser/launch.ts";
import { playDemo } from "../../src/cli/play-demo.ts";
import { CAVEATS } from "../../src/core/contract/caveats.ts";
import { BROWSER_PACE, coldbyte, scratch, standIn } from "../recorder/support.ts";
import { launch } from "../support/devtools.ts";
import { firefoxPath, inspectInFirefox } from "../support/firefox.ts";
import { until } from "../support/until.ts";
import { chromiumHar, firefoxHar, playwrightHar, SHOWN_TOKENS } from "./har-writers.ts";

const APIS = ["anthropic", "responses", "chat"];

async function analyze(path, ...options) {
  const run = coldbyte(["analyze", path, ...options]);
  return { status: await run.status, said: (run.stdout + run.stderr).replace(/\s+/g, " "), stdout: run.stdout };
}

const resultOf = async (path) => JSON.parse((await analyze(path, "--json")).stdout);

function saved(har) {
  const path = join(scratch(), "export.har");
  writeFileSync(path, har);
  return path;
}

const tokensOf = ({ usage }) => ({ input: usage.uncached + usage.write + usage.read, read: usage.read });

/** The calls have the counts that the page's SDKs reported, and the planted clock is found in each conversation. */
function expectWhole(requests, shown) {
  expect(requests.map(tokensOf)).toEqual(shown);
  expect(requests.flatMap(({ caveats }) => caveats)).toEqual([]);
  const later = requests.filter((_, i) => i % 9);
  expect(later.map(({ causes }) => causes.map(({ id }) => id))).toEqual(later.map(() => ["volatile-value"]));
}

/** openai 7 cancels a chat stream after its last event, and some exports then hold no body for it. */
async function expectChatMayBeLost(path, shown, caveat) {
  const { requests } = await resultOf(path);
  expectWhole(requests.slice(0, 18), shown.slice(0, 18));
  expect(requests).toHaveLength(27);
  const lost = requests.filter(({ usage }) => !usage);
  expect(lost).not.toEqual([]);
  expect(lost).toMatchObject(lost.map(() => ({ verdict: "unknown", caveats: [caveat] })));
  expect((await analyze(path)).said).toContain(CAVEATS[caveat].text);
}

async function demoUrls() {
  const [quick, paced] = [await standIn(), await standIn(BROWSER_PACE)];
  return APIS.map((api) => `${(api === "chat" ? paced : quick).url}/?api=${api}`);
}

test("Chromium's export is read whole, and its sanitized one says what it dropped", async () => {
  const app = await launch();
  onTestFinished(() => app.close());
  const { page, devtools } = await app.inspect((await standIn(BROWSER_PACE)).url, { show: false });
  const shown = [];
  for (const api of APIS) {
    await page.select("#api", api);
    await playDemo(page);
    shown.push(...(await page.evaluate(SHOWN_TOKENS)));
  }
  const whole = async () => (await resultOf(saved(await chromiumHar(devtools, { sanitize: false })))).requests;
  await expect.poll(async () => (await whole())[26]?.usage).toBeTruthy();
  expectWhole(await whole(), shown);
  await expectChatMayBeLost(saved(await chromiumHar(devtools, { sanitize: true })), shown, "response-sanitized");
});

test.skipIf(!firefoxPath)("Firefox's export is read whole", async () => {
  const firefox = await inspectInFirefox((await standIn()).url);
  onTestFinished(() => firefox.close());
  await firefox.inToolbox(`await toolbox.selectTool("netmonitor");`);
  const shown = [];
  for (const api of APIS) {
    await firefox.inPage(`const select = document.querySelector("#api");
      select.value = "${api}";
      select.dispatchEvent(new Event("change"));
      document.querySelector("#run").click();`);
    await until(() => firefox.inPage(`return Boolean(document.querySelector("main[data-status=done]"));`));
    shown.push(...(await firefox.inPage(`return ${SHOWN_TOKENS};`)));
  }
  await vi.waitFor(
    async () => {
      const har = await firefoxHar(firefox);
      const { requests } = await resultOf(saved(har));
      expectWhole(requests.slice(0, 18), shown.slice(0, 18));
      // Now and then Firefox leaves a stream that openai 7 has cancelled out of its export.
      const chats = JSON.parse(har).log.entries.filter(({ request }) => request.url.endsWith("/chat/completions"));
      expect(chats.length).toBeGreaterThan(0);
      expect(requests).toHaveLength(18 + chats.length);
      expect(shown.slice(18)).toEqual(expect.arrayContaining(requests.slice(18).map(tokensOf)));
    },
    { timeout: 30_000 },
  );
});

test("Playwright's embedded content is read", async () => {
  const path = join(scratch(), "embed.har");
  await expectChatMayBeLost(
    path,
    await playwrightHar(await demoUrls(), { path, content: "embed" }),
    "response-missing",
  );
});

test.each([
  ["archive.zip", undefined],
  ["attach.har", "attach"],
])("Playwright's %s is read whole", async (name, content) => {
  const path = join(scratch(), name);
  const shown = await playwrightHar([(await standIn()).url], { path, content });
  expectWhole((await resultOf(path)).requests, shown);
});

test("Playwright's HAR without content passes no gate, and says how to record it whole", async () => {
  const path = join(scratch(), "omit.har");
  await playwrightHar([(await standIn()).url], { path, content: "omit" });
  const { status, said } = await analyze(path, "--min-hit-rate", "0");
  expect(status).not.toBe(0);
  expect(said).toContain('content: "embed"');
  expect(said).not.toMatch(/Chromium drops|cancelled/);
});

test.each([
  ["api=anthropic&faults=", 0],
  ["api=chat&faults=", 0],
  ["api=chat&faults=clock", 1],
])("the recipe in docs/ci.md, on the demo with %s, exits with %i", async (query, status) => {
  const page = readFileSync("docs/ci.md", "utf8");
  const cwd = scratch();
  const use = { launchOptions: { executablePath: ensureBrowser(), args: [...LOOPBACK_ONLY, ...NO_UNSEEN_WORK] } };
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"), "junction");
  writeFileSync(
    join(cwd, "playwright.config.mjs"),
    `export default ${JSON.stringify({ use, timeout: 120_000, expect: { timeout: 120_000 } })}`,
  );
  writeFileSync(join(cwd, "cache.spec.ts"), /```ts\n(.*?)```/s.exec(page)[1]);
  const env = { ...process.env, APP_URL: `${(await standIn()).url}/?${query}` };
  await promisify(execFile)(process.execPath, ["node_modules/@playwright/test/cli.js", "test"], { cwd, env });

  const gate = coldbyte(/^coldbyte (analyze .*)/m.exec(page)[1].split(" "), { cwd });
  expect(await gate.status, gate.stdout + gate.stderr).toBe(status);
  const { totals } = await resultOf(join(cwd, "llm.har"));
  expect(totals).toMatchObject({ requests: 9, unknown: 0 });
});

import { readFile } from "node:fs/promises";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { playDemo } from "../../src/cli/play-demo.ts";
import { startDemo } from "../../src/demo/server.ts";
import { dumpDatabase, restoreDatabase, storedSessions, upgradeDatabase } from "../support/database.ts";
import { type App, launch } from "../support/devtools.ts";
import { click, exportedReport, exportFile, openSession, rowCount, textOf } from "../support/devtools-reading.ts";
import { call, messagesBody, startStubApi } from "../support/stub-api.ts";

let app: App;
beforeEach(async () => {
  app = await launch();
});
afterEach(() => app.close());

async function started(start) {
  const server = await start();
  onTestFinished(() => server.close());
  return server;
}

/** A page of the extension that does not open the database. */
async function idlePage() {
  const page = await app.browser.newPage();
  await page.goto(`${app.origin}/licenses.md`);
  return page;
}

const fixture = async (name) => JSON.parse(await readFile(`test/fixtures/store/${name}`, "utf8"));

test("the demo's changed byte shows in the panel and its report, and the session outlasts the browser", async () => {
  const demo = await started(startDemo);
  const { page, panel } = await app.inspect(`${demo.url}/?faults=clock`);
  await page.evaluate(`window.bodies = [];
    const original = fetch;
    window.fetch = (url, options) => (bodies.push(options.body), original(url, options))`);
  const calls = await playDemo(page);
  expect(calls).toBe(9);
  await expect.poll(() => rowCount(panel)).toBe(calls);

  const report = await exportedReport(app, panel);
  const miss = report.requests.find(({ verdict }) => verdict === "miss");
  expect(miss.causes[0].id).toBe("volatile-value");
  const [{ exchanges }] = await storedSessions(panel);
  const sent = await page.evaluate("bodies");
  expect(exchanges.map(({ body }) => body)).toEqual(sent);
  const [before, after] = sent.map((body) => Buffer.from(body));
  const byte = after.findIndex((value, i) => value !== before[i]);

  await click(panel, `.requests [data-id="${miss.id}"]`);
  await expect.poll(() => textOf(panel, ".first-change")).toContain(byte.toLocaleString("en"));
  const html = (await exportFile(app, panel, "html")).text;
  for (const text of [report.findings[0].title, "claude-sonnet-4-6"]) expect(html).toContain(text);

  await app.restart();
  const again = await app.inspect(demo.url);
  await openSession(again.panel, new URL(demo.url).host);
  await expect.poll(() => rowCount(again.panel)).toBe(calls);
  expect(await exportedReport(app, again.panel)).toEqual(report);
});

test("a database in the first released format opens, with its names, prices and bodies", async () => {
  const [dump, sent] = [await fixture("format-1.json"), await fixture("format-1-bodies.json")];
  await restoreDatabase(await idlePage(), dump);
  const view = await app.openPage();
  const [{ name, totals }] = dump.sessions;
  await openSession(view, name);
  await expect.poll(() => rowCount(view)).toBe(sent.length);
  const { uncached, write, read, output, costUsd } = totals;
  expect((await exportedReport(app, view)).totals).toMatchObject({ uncached, write, read, output, costUsd });
  const { entries } = JSON.parse((await exportFile(app, view, "har")).text).log;
  expect(entries.map(({ request }) => request.postData.text)).toEqual(sent);
  expect(await dumpDatabase(view)).toMatchObject({ version: 2, batches: dump.batches, prices: dump.prices });
});

test("new prices reach the totals of a session that is not open", async () => {
  const dump = await fixture("format-1.json");
  await restoreDatabase(await idlePage(), dump);
  const view = await app.openPage();
  await click(view, "#prices");
  for (const [field, price] of Object.entries(dump.prices["house-model"])) {
    await view.locator(`[name=${field}-0]`).fill(String(2 * price));
  }
  await click(view, "#save");
  const cost = async () => (await dumpDatabase(view)).sessions[0].totals.costUsd;
  await expect.poll(cost).toBeCloseTo(2 * dump.sessions[0].totals.costUsd, 8);
});

test("a database from a newer version is refused and left as it was, and live calls still show", async () => {
  const idle = await idlePage();
  await restoreDatabase(idle, { ...(await fixture("format-1.json")), version: 1000 });
  const before = await dumpDatabase(idle);
  const { page, panel } = await app.inspect((await started(startStubApi)).url);
  await expect.poll(() => textOf(panel, ".notice")).toContain("newer version");
  await call(page, messagesBody("hello"));
  await expect.poll(() => rowCount(panel)).toBe(1);
  expect(await dumpDatabase(idle)).toEqual(before);
});

test("a recording window gives way to an upgrade, says so, and can still save its calls", async () => {
  const { page, panel } = await app.inspect((await started(startStubApi)).url);
  await call(page, messagesBody("before"));
  await expect.poll(() => rowCount(panel)).toBe(1);
  await upgradeDatabase(await idlePage(), 1000);
  await expect.poll(() => textOf(panel, ".notice")).toContain("newer version");
  await call(page, messagesBody("after"));
  await expect.poll(() => rowCount(panel)).toBe(2);
  expect(JSON.parse((await exportFile(app, panel, "har")).text).log.entries).toHaveLength(2);
});

test("a damaged batch is reported, and the calls before it still open", async () => {
  const dump = await fixture("format-1.json");
  const last = dump.batches.at(-1);
  last.data = last.data.slice(0, 40);
  await restoreDatabase(await idlePage(), dump);
  const view = await app.openPage();
  await openSession(view, dump.sessions[0].name);
  await expect.poll(() => textOf(view, ".notice")).toContain("damaged");
  await expect.poll(() => rowCount(view)).toBe(dump.sessions[0].totals.requests - last.calls);
  expect((await dumpDatabase(view)).sessions).toEqual(dump.sessions);
});

test("a store that cannot be read says so, and its prices cannot be overwritten", async () => {
  const idle = await idlePage();
  await restoreDatabase(idle, { ...(await fixture("format-1.json")), version: 1000 });
  const before = await dumpDatabase(idle);
  const view = await app.openPage();
  await click(view, "[data-tab=sessions]");
  await expect.poll(() => textOf(view, ".empty")).toMatch(/could not be read.*newer version/);
  await click(view, "#prices");
  await expect.poll(() => textOf(view, "dialog")).toContain("newer version");
  expect(await view.$("#save:enabled")).toBeNull();
  expect(await dumpDatabase(idle)).toEqual(before);
});

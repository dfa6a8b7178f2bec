import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { storedSessions } from "../support/database.ts";
import { launch, until } from "../support/devtools.ts";
import {
  click,
  exportedReport,
  openSession,
  removeAllSessions,
  rowCount,
  sessionNames,
  textOf,
} from "../support/devtools-reading.ts";
import { call, messagesBody, noise, USAGE } from "../support/stub-api.ts";
import { test } from "./panel-support.ts";

async function ownBrowser(options = {}) {
  const app = await launch(options);
  onTestFinished(() => app.close());
  return app;
}

const bodiesOf = ({ exchanges }) => exchanges.map(({ body }) => body);
const numbered = (count, name = "call") => Array.from({ length: count }, (_, i) => messagesBody(`${name} ${i}`));

test("2,000 calls, 50 at a time, a third of them cancelled, are each stored once", async ({
  user: { app, api, tab },
}) => {
  const { page, panel } = tab;
  const bodies = Array.from({ length: 2000 }, (_, i) => messagesBody(`call ${i}`, { stream: true }));
  await page.evaluate(
    async (all, origins) => {
      const waiting = all.entries();
      const lane = async (_, n) => {
        const path = `${origins[n % origins.length]}/v1/messages`;
        for (const [i, body] of waiting)
          await window.call(body, i % 3 ? { path } : { path: `${path}?hold`, cancelAt: "message_stop" });
      };
      await Promise.all(Array.from({ length: 50 }, lane));
    },
    bodies,
    api.otherOrigins,
  );

  await expect.poll(() => rowCount(panel)).toBe(2000);
  const totals = {
    requests: 2000,
    ...Object.fromEntries(Object.entries(USAGE).map(([name, count]) => [name, 2000 * count])),
  };
  expect((await exportedReport(app, panel)).totals).toMatchObject(totals);
  await expect.poll(async () => (await storedSessions(panel))[0].totals).toMatchObject(totals);
  expect(bodiesOf((await storedSessions(panel))[0]).sort()).toEqual(bodies.sort());
});

test("a browser killed in mid-capture keeps every row that it had shown", async ({ user }) => {
  const app = await ownBrowser();
  const { page, panel } = await app.inspect(user.api.url);
  await page.evaluate((body) => {
    void (async () => {
      for (let i = 0; ; i++) await window.call(body.replace("#", i));
    })();
  }, messagesBody("call #"));
  const shown = await until(async () => {
    const rows = await rowCount(panel);
    return rows > 50 && rows;
  });
  await app.restart({ kill: true });

  const view = await app.openPage();
  const [session] = await storedSessions(view);
  expect(session.exchanges.length).toBeGreaterThanOrEqual(shown);
  await expect.poll(async () => (await storedSessions(view))[0].totals?.requests).toBe(session.exchanges.length);
  await openSession(view, session.name);
  await expect.poll(() => rowCount(view)).toBe(session.exchanges.length);
});

test("two windows record while one deletes every session, and only the finished one goes", async ({ user }) => {
  const [one, two] = [user.tab, await user.app.inspect(user.api.url)];
  await call(one.page, messagesBody("finished"));
  await expect.poll(() => rowCount(one.panel)).toBe(1);
  await click(one.panel, "#clear");

  const [first, second] = [numbered(60, "first"), numbered(60, "second")];
  const send = async (tab, bodies) => {
    for (const body of bodies) await call(tab.page, body);
  };
  await send(one, first.slice(0, 1));
  await send(two, second.slice(0, 1));
  await expect.poll(() => sessionNames(two.panel)).toHaveLength(3);
  await Promise.all([send(one, first.slice(1)), send(two, second.slice(1)), removeAllSessions(two.panel)]);

  await expect
    .poll(async () => (await storedSessions(one.panel)).map((session) => bodiesOf(session).sort()))
    .toEqual([first.sort(), second.sort()]);
  await expect.poll(() => rowCount(one.panel)).toBe(60);
});

test("a navigation in mid-stream keeps the session, and the call that it cut off", async ({
  user: { app, api, tab },
}) => {
  const { page, panel } = tab;
  await call(page, messagesBody("before", { stream: true }));
  const stalled = messagesBody("cut off", { stream: true });
  await page.evaluate(async (body) => {
    await (await fetch("/v1/messages?stall", { method: "POST", body })).body.getReader().read();
  }, stalled);
  // An app that changes its address without loading a page does not end its calls.
  await page.evaluate(() => history.pushState(null, "", "/chat/1"));
  await expect.poll(() => textOf(panel, ".status")).toMatch(/^1 request1 pending/);

  await page.goto(`${api.url}elsewhere`);
  await call(page, messagesBody("after", { stream: true }));
  await expect.poll(() => rowCount(panel)).toBe(3);
  const { requests } = await exportedReport(app, panel);
  expect(requests.map(({ caveats }) => caveats)).toEqual([[], ["stream-unfinished"], []]);
  expect(requests[1].usage.read).toBe(USAGE.read);
});

test.for([
  { when: "midway", room: 1_500_000 },
  { when: "before the first call", room: 0 },
])(
  "when storage runs out $when, the panel says so, keeps what is stored and exports the rest",
  async ({ room }, { user: { api } }) => {
    const app = await ownBrowser({ extension: await withoutPermissions() });
    const { page, panel } = await app.inspect(api.url);
    const storage = await (await app.openPage()).createCDPSession();
    await until(() => storedSessions(panel));
    const { usage } = await storage.send("Storage.getUsageAndQuota", { origin: app.origin });
    await storage.send("Storage.overrideQuotaForOrigin", { origin: app.origin, quotaSize: usage + room });
    const bodies = Array.from({ length: 12 }, (_, i) => messagesBody(noise(i, 400_000)));
    for (const [index, body] of bodies.entries()) {
      await call(page, body);
      await expect.poll(() => rowCount(panel)).toBe(index + 1);
    }

    await expect.poll(() => textOf(panel, ".notice")).toContain("storage is full");
    const kept = (await storedSessions(panel)).flatMap(bodiesOf);
    expect(kept.length > 0).toBe(room > 0);
    expect(kept.length).toBeLessThan(12);
    expect(bodies).toEqual(expect.arrayContaining(kept));

    // The unsaved calls outlast Clear, and are still there when their session is opened again.
    await click(panel, "#clear");
    await expect.poll(() => rowCount(panel)).toBe(0);
    await expect.poll(() => sessionNames(panel)).toEqual([new URL(api.url).host]);
    await click(panel, ".notice.error button");
    const { entries } = JSON.parse((await app.download(() => click(panel, "#save"))).text).log;
    expect(entries.map(({ request }) => request.postData.text).sort()).toEqual(bodies.sort());

    await storage.send("Storage.overrideQuotaForOrigin", { origin: app.origin });
    await removeAllSessions(panel);
    await expect.poll(async () => bodiesOf((await storedSessions(panel))[0]).sort()).toEqual(bodies.sort());
    await expect.poll(() => textOf(panel, ".notice")).not.toContain("storage is full");
  },
);

/** Chromium applies a made-up quota only to an extension that lacks `unlimitedStorage`. */
async function withoutPermissions() {
  const folder = await mkdtemp(join(tmpdir(), "coldbyte-test-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await cp("dist/chrome", folder, { recursive: true });
  const manifest = JSON.parse(await readFile(join(folder, "manifest.json"), "utf8"));
  await writeFile(join(folder, "manifest.json"), JSON.stringify({ ...manifest, permissions: [] }));
  return folder;
}

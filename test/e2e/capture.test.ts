import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { openDevTools, showPanel } from "../../src/cli/browser/devtools.ts";
import { dumpDatabase, storedSessions } from "../support/database.ts";
import { launch, until } from "../support/devtools.ts";
import { click, exportedReport, exportFile, rowCount, spyOnResponses, textOf } from "../support/devtools-reading.ts";
import { ANSWER, call, messagesBody, startStubApi, USAGE } from "../support/stub-api.ts";
import { row, tab, test } from "./panel-support.ts";

const streamed = (question) => messagesBody(question, { stream: true });
const storedExchanges = async (panel) => (await storedSessions(panel)).flatMap(({ exchanges }) => exchanges);

test("each way of making a call gives one row with its usage and its body", async ({ user }) => {
  const { page, panel } = user.tab;
  const calls = [
    [messagesBody("as JSON: é 你好 🙂 \ufeff"), {}],
    [streamed("read to its end"), {}],
    [streamed("cancelled after its last event"), { path: "/v1/messages?hold", cancelAt: "message_stop" }],
    [messagesBody("after a preflight"), { path: `${user.api.otherOrigins[0]}/v1/messages` }],
    [messagesBody("through the app's own proxy"), { path: "/api/llm" }],
  ];
  for (const [body, options] of calls) await call(page, body, options);
  await page.evaluate(async () => {
    await navigator.serviceWorker.register("/relay.js");
    await new Promise((resolve) => navigator.serviceWorker.addEventListener("controllerchange", resolve));
  });
  const relayed = [messagesBody("relayed by a service worker"), streamed("streamed through a service worker")];
  for (const body of relayed) await call(page, body);
  const last = messagesBody("passed on in a response of the worker's making");
  await call(page, last, { path: "/v1/messages?rewrap" });
  // An empty twin is held back for a moment. So is this call, whose response is empty, and it comes after them all.
  const unanswered = messagesBody("answered with nothing");
  await call(page, unanswered, { path: "/v1/messages?empty" });

  const bodies = [...calls.map(([body]) => body), ...relayed, last, unanswered];
  await expect.poll(async () => (await storedExchanges(panel)).map(({ body }) => body).sort()).toEqual(bodies.sort());
  await expect.poll(() => rowCount(panel)).toBe(bodies.length);
  const { requests } = await exportedReport(user.app, panel);
  expect(requests.pop().caveats).toContain("response-missing");
  for (const request of requests) expect(request.usage).toEqual(USAGE);
  for (const { response } of (await storedExchanges(panel)).slice(0, -1)) expect(response).toContain(ANSWER);
});

test("a slow response is kept when the app changes its address while it waits", async ({ user }) => {
  const { page, panel } = user.tab;
  await call(page, messagesBody("quick"));
  await expect.poll(() => rowCount(panel)).toBe(1);
  const slow = call(page, messagesBody("slow"), { path: "/v1/messages?delay=700" });
  await user.sees(".status").toContain("1 pending");
  await page.evaluate(() => history.pushState(null, "", "/chat/1"));
  await slow;
  await expect.poll(() => rowCount(panel)).toBe(2);
  expect((await exportedReport(user.app, panel)).totals.read).toBe(2 * USAGE.read);
});

test("a stream cancelled midway keeps its input counts and is marked unfinished", async ({ user }) => {
  const { page, panel } = user.tab;
  await call(page, streamed("stop"), { path: "/v1/messages?stall", cancelAt: "message_start" });
  await expect.poll(() => rowCount(panel)).toBe(1);
  const [request] = (await exportedReport(user.app, panel)).requests;
  expect(request).toMatchObject({ usage: { read: USAGE.read }, caveats: ["stream-unfinished"] });
});

test("calls on a WebSocket show while it is open, and once only after it closes", async ({ user }) => {
  const { page, panel } = user.tab;
  await page.evaluate(async () => {
    const socket = new WebSocket(`ws://${location.host}/v1/responses`);
    const next = (type) => new Promise((resolve) => socket.addEventListener(type, resolve, { once: true }));
    await next("open");
    window.ask = (input) => {
      socket.send(JSON.stringify({ type: "response.create", model: "gpt-5", input }));
      return next("message");
    };
    window.hangUp = () => Promise.all([next("close"), socket.close()]);
  });
  await page.evaluate("ask('one').then(() => ask('two'))");
  await expect.poll(() => rowCount(panel)).toBe(2);
  await page.evaluate("ask('three').then(hangUp)");
  await call(page, messagesBody("four"));
  const questions = async () => (await storedExchanges(panel)).map(({ body }) => /one|two|three|four/.exec(body)[0]);
  await expect.poll(async () => (await questions()).sort()).toEqual(["four", "one", "three", "two"]);
});

test("calls made while DevTools is still loading are caught, once each", async ({ user }) => {
  const page = await user.app.browser.newPage({ type: "window" });
  await page.goto(user.api.url);
  await page.evaluate((body) => {
    window.calling = (async () => {
      for (let i = 0; !window.enough; i++) {
        await window.call(body.replace("#", i));
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
    })();
  }, messagesBody("call #"));
  const devtools = await openDevTools(page);
  const panel = await showPanel(devtools);
  await page.evaluate("enough = true, calling");

  const logged = `(async () => (await import("./models/logs/logs.js")).NetworkLog.NetworkLog.instance().requests().length)()`;
  await expect.poll(async () => (await rowCount(panel)) - (await devtools.evaluate(logged))).toBe(0);
  const bodies = (await storedExchanges(panel)).map(({ body }) => body);
  expect(new Set(bodies).size).toBe(bodies.length);
});

test("Clear starts a session without deleting the last, and stores no empty one", async ({ user }) => {
  const { page, panel } = user.tab;
  await call(page, messagesBody("kept"));
  await expect.poll(() => rowCount(panel)).toBe(1);
  await click(panel, "#clear");
  await expect.poll(() => rowCount(panel)).toBe(0);
  // The pause shows that the second Clear has been heard.
  await user.click("#clear", "#record", "#record[aria-label^=Resume]");
  await panel.waitForSelector("#record[aria-label^=Pause]");
  await call(page, messagesBody("in the new session"));
  await expect.poll(() => rowCount(panel)).toBe(1);
  const sessions = await storedSessions(panel);
  expect(sessions.map(({ exchanges }) => exchanges.map(({ body }) => body))).toEqual([
    [messagesBody("kept")],
    [messagesBody("in the new session")],
  ]);
  expect(sessions.map(({ name }) => name)).toEqual(Array(2).fill(new URL(user.api.url).host));
});

test("a tab first clicked on an error page takes DevTools' theme, and works once the app is back", async ({ user }) => {
  const tab = await user.app.inspect(user.api.url, { show: false });
  await tab.set("ui-theme", "dark");
  const stopped = await startStubApi();
  stopped.close();
  await expect(tab.page.goto(stopped.url)).rejects.toThrow("ERR_CONNECTION_REFUSED");
  const panel = await tab.show();
  const theme = () => panel.evaluate(() => document.documentElement.dataset.theme);
  await expect.poll(theme).toBe("dark");
  await tab.set("ui-theme", "default");
  await expect.poll(theme).toBe("light");

  await tab.page.goto(user.api.url);
  await call(tab.page, messagesBody("hello"));
  await expect.poll(() => rowCount(panel)).toBe(1);
});

test("Pause skips calls until recording resumes, and the report says so", async ({ user }) => {
  const { page, panel } = user.tab;
  await click(panel, "#record");
  await expect.poll(() => textOf(panel)).toMatch(/paused/i);
  await call(page, messagesBody("skipped"));
  await click(panel, "#record");
  await expect.poll(() => textOf(panel)).not.toMatch(/paused/i);
  await call(page, messagesBody("kept"));
  await user.sees(".losses").toContain("lacks 1 call sent while recording was paused");
  expect((await storedExchanges(panel)).map(({ body }) => body)).toEqual([messagesBody("kept")]);
  expect((await exportedReport(user.app, panel)).notices).toEqual([await textOf(panel, ".losses")]);
});

/** Runs a function in a new worker of the page, and gives the first message that it posts. */
const inWorker = (page, job, ...args) =>
  page.evaluate(
    (source) => {
      window.worker = new Worker(URL.createObjectURL(new Blob([source])));
      return new Promise((resolve) => window.worker.addEventListener("message", ({ data }) => resolve(data)));
    },
    `(${job})(...${JSON.stringify(args)})`,
  );

test("a worker's calls are kept: on an open socket, whole, and cut off by a reload but not by pushState", async ({
  user,
}) => {
  const { page, panel } = await user.app.inspect(user.api.url);
  await until(() => page.evaluate(`Symbol.for("coldbyte.read") in window`));
  await inWorker(
    page,
    async (url, whole, cut) => {
      await (await fetch(`${url}v1/messages`, { method: "POST", body: whole })).text();
      const socket = new WebSocket(`${url.replace("http", "ws")}v1/responses`);
      socket.onopen = () => socket.send(JSON.stringify({ type: "response.create", model: "gpt-5", input: "hi" }));
      await new Promise((resolve) => socket.addEventListener("message", resolve));
      await (await fetch(`${url}v1/messages?stall`, { method: "POST", body: cut })).body.getReader().read();
      postMessage("done");
    },
    user.api.url,
    streamed("whole"),
    streamed("cut"),
  );
  await expect.poll(() => textOf(panel, ".status")).toMatch(/^2 requests1 pending/);
  await page.evaluate(() => history.pushState(null, "", "/chat/1"));
  await call(page, streamed("after pushState"));
  await expect.poll(() => textOf(panel, ".status")).toMatch(/^3 requests.*1 pending/);
  await page.reload();
  await expect.poll(() => rowCount(panel)).toBe(4);
  const { requests } = await exportedReport(user.app, panel);
  const [whole, overSocket, cut] = requests;
  expect([whole, overSocket]).toMatchObject(Array(2).fill({ usage: { read: USAGE.read }, caveats: [] }));
  // No extension can enter a worker, and DevTools may miss an event that comes with the headers. The row then says so.
  expect(cut).toMatchObject(
    cut.usage ? { usage: { read: USAGE.read }, caveats: ["stream-unfinished"] } : { caveats: ["response-missing"] },
  );
});

test("a long stack says where it is cut, and links to a script whose query is not stored", async ({ user }) => {
  const { page, panel, devtools } = user.tab;
  const address = `${user.api.url}mod.js?ver=6.4.2&key=query0123456789abcdefghijklmn`;
  await page.addScriptTag({ url: address });
  const script = `async function step(n, body) { await new Promise(setTimeout); return nest(20, () => n ? step(n - 1, body) : ask(body)) }
    function nest(n, job) { return n ? nest(n - 1, job) : job() }
    //# sourceURL=webpack-internal:///./src/steps.ts`;
  await page.evaluate(script);
  await page.evaluate(`step(20, ${JSON.stringify(messagesBody("deep"))})`);
  await user.click(row(1), tab("initiator"));
  await user.sees(".frames tbody tr:nth-child(2)").toBe("askmod.js:1");
  await user.sees(".frames").toContain("neststeps.ts:2");
  await user.sees(".frames tbody tr:last-child").toMatch(/\d+ more frames, not kept/);
  expect(JSON.stringify(await storedExchanges(panel))).not.toMatch(/query0123|in-page/);

  await user.click(".frames tbody tr:nth-child(2) button");
  await devtools.waitForSelector(">>> [role=tab][aria-selected=true][aria-label^='mod.js']");
});

test("nonsense from the page is refused and said, and DevTools' own route goes on", async ({ user }) => {
  const { page, panel } = user.tab;
  await page.evaluateOnNewDocument(() => {
    if (location.hash) window[Symbol.for("coldbyte.read")] = () => ({ events: [{ type: "request", url: 1 }] });
  });
  await page.goto(`${user.api.url}other#hostile`);
  await user.sees(".notice.error").toMatch(/Capture failed.*something other than its calls/);
  await call(page, messagesBody("hello"));
  await expect.poll(() => rowCount(panel)).toBe(1);
  await user.sees(".banners").toContain("does not let Coldbyte into this page");
  await page.goto(user.api.url);
  await user.click("#clear");
  await user.sees(".banners").toBe("");
});

describe("privacy", () => {
  test("calls wait in memory, with nothing on disk, until the tab is first shown; the script goes idle when DevTools closes", async ({
    user,
  }) => {
    const app = await launch();
    onTestFinished(() => app.close());
    const tab = await app.inspect(user.api.url, { show: false });
    const databaseFiles = async () =>
      (await readdir(join(app.profile, "Default"), { recursive: true })).filter((path) =>
        /IndexedDB.+extension/.test(path),
      );
    for (const question of ["one", "two", "three"]) await call(tab.page, streamed(question));
    const devtoolsPage = tab.devtools.frames().find((frame) => frame.url().endsWith("/devtools.html"));
    expect(await databaseFiles()).toEqual([]);
    expect(await devtoolsPage.evaluate(() => indexedDB.databases())).toEqual([]);

    const panel = await tab.show();
    await expect.poll(() => rowCount(panel)).toBe(3);
    expect(await databaseFiles()).not.toEqual([]);

    await until(() => tab.page.evaluate(`Symbol.for("coldbyte.read") in window`));
    await tab.devtools.close();
    const isWatched = (laterMs) =>
      tab.page.evaluate(
        async (body, later) => {
          const now = performance.now();
          performance.now = () => now + later;
          return Object.hasOwn((await fetch("/v1/messages", { method: "POST", body })).body, "getReader");
        },
        streamed("after"),
        laterMs,
      );
    expect([await isWatched(0), await isWatched(10_000)]).toEqual([true, false]);
  });

  test("no credential reaches the database or a saved session", async ({ user }) => {
    const { page, panel } = user.tab;
    const secrets = ["bearer", "header", "query", "cookie", "field", "prompt"].map(
      (place) => `${place}0123456789abcdefghijklmn`,
    );
    const [bearer, header, query, cookie, field, prompt] = secrets;
    await page.evaluate(`document.cookie = "session=${cookie}"`);
    const body = messagesBody(`My key is sk-${prompt}.`, { api_key: field });
    await call(page, body, {
      path: `/v1/messages?key=${query}`,
      headers: { authorization: `Bearer ${bearer}`, "x-api-key": header },
    });
    await expect.poll(() => rowCount(panel)).toBe(1);

    const [session] = await storedSessions(panel);
    expect(session.exchanges[0].body).toHaveLength(body.length);
    const written = JSON.stringify(session) + (await exportFile(user.app, panel, "har")).text;
    for (const secret of secrets) expect(written).not.toContain(secret);
  });

  test("other requests are counted, their responses never fetched, and nothing is stored", async ({ user }) => {
    const { page, panel, devtools } = user.tab;
    const fetched = await spyOnResponses(devtools);
    await page.evaluate(async () => {
      for (let i = 0; i < 10; i++)
        await Promise.all([(await fetch(`/${i}`)).text(), window.call(`{"event":${i}}`, { path: "/log" })]);
    });
    await expect.poll(() => textOf(panel)).toContain("20 requests");
    expect((await dumpDatabase(panel)).sessions).toEqual([]);

    await call(page, messagesBody("hello"));
    await expect.poll(() => rowCount(panel)).toBe(1);
    expect(await fetched()).toBe(1);
  });
});

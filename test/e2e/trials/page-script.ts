import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { callsOf } from "../../support/inspectors.ts";
import { readOf } from "../../support/sdk-api.ts";
import { until } from "../../support/until.ts";

export const OBSERVATIONS = readFileSync("test/e2e/trials/observations.js", "utf8").replace(/^\/\/.*\n|;\s*$/g, "");

/** In the page: `send(fetch, number)` makes a call, and gives up after the first chunk, which DevTools then loses. */
const HELPERS = `
  const url = (number) => origins[number % 10] + "/v1/messages";
  const body = (number, text = "hold") => JSON.stringify({ model: "m", messages: [{ role: "user", content: "call #" + number + " " + text }], stream: true });
  const init = (number, text) => ({ method: "POST", body: body(number, text) });
  const stopEarly = async (promise) => { const reader = (await promise).body.getReader(); await reader.read(); await reader.cancel(); };
  const send = (fetch, number) => stopEarly(fetch(url(number), init(number)));
  const entered = async (frame) => { while (!(Symbol.for("coldbyte.read") in frame)) await new Promise((resolve) => setTimeout(resolve, 10)); };`;

/** The script that Coldbyte puts into the page. `context` is filled in before the tests run. */
export function pageScriptTests(browser, context) {
  const run = (script) => context.user.inPage(`(async () => { ${HELPERS} ${script} })()`);

  async function storedCalls(count) {
    // Firefox keeps a request open when its reader is cancelled.
    context.api.release();
    await context.user.seesRows(count);
    return callsOf((await context.user.sessions())[0]);
  }

  async function expectCounts(numbers) {
    const calls = await storedCalls(numbers.length);
    expect(calls.map(({ number, usage }) => [number, usage?.read])).toEqual(numbers.map((n) => [n, readOf(n)]));
    return calls;
  }

  /** Gives the test a document to spoil. */
  function reloadAfter(onTestFinished) {
    onTestFinished(async () => {
      await context.user.inPage("void (window.left = true, location.reload())");
      await context.user.entered();
    });
  }

  test("the page notices nothing", async () => {
    await context.user.setPaused(true);
    const observed = await context.user.inPage(OBSERVATIONS);
    await context.user.setPaused(false);
    expect(JSON.parse(observed)).toEqual(JSON.parse(context.observedBefore));
  });

  test("every way of sending and reading is seen, and so are like requests sent at once", async () => {
    const numbers = context.take(10);
    await run(`
      const xhr = (number, type, text, onProgress) => new Promise((resolve) => {
        const request = Object.assign(new XMLHttpRequest(), { responseType: type, onloadend: resolve });
        request.onprogress = () => onProgress?.(request);
        request.open("POST", url(number));
        request.send(text);
      });
      const ways = [
        (n) => xhr(n, "", body(n), (request) => request.abort()),
        (n) => xhr(n, "json", body(n).replace("true", "false")),
        (n) => stopEarly(fetch(new Request(url(n), init(n)))),
        (n) => stopEarly(fetch(new URL(url(n) + "#part"), { method: "post", body: new TextEncoder().encode(body(n)) })),
        (n) => stopEarly(fetch(url(n), init(n)).then((response) => new Response(response.body, response))),
        (n) => fetch(url(n), init(n)).then((response) => Promise.all([response.clone(), response].map(stopEarly))),
        async (n) => { for await (const _ of (await fetch(url(n), init(n))).body) break; },
        (n) => stopEarly(fetch(origins[0] + "/redirect", init(n))),
        (n) => fetch(url(n), init(n, "")),
        (n) => Promise.all([1, 2, 3].map(() => send(fetch, n))),
      ];
      await Promise.all(${JSON.stringify(numbers)}.map((number, i) => ways[i](number)));
      history.pushState(null, "", "/sent");`);
    await expectCounts([...numbers, numbers[9], numbers[9]]);
  });

  test("a fetch out of the script's reach keeps its counts, and never gets another call's", async () => {
    const [apart, together] = [context.take(10), context.take(5)];
    await run(`await Promise.all(${JSON.stringify(apart)}.map((number) => send(keptFetch, number)))`);
    await expectCounts(apart);
    await context.user.reset();

    await run(
      `window.ended = Promise.all(${JSON.stringify(together)}.map((n) => stopEarly(keptFetch(url(0), init(n, "together hold")))))`,
    );
    await until(() => context.api.held.length === 5);
    context.api.held.reverse();
    context.api.release();
    await run("await ended");
    for (const { number, usage, caveats } of await storedCalls(5)) {
      if (usage) expect(usage.read).toBe(readOf(number));
      else expect(caveats).toContain("response-missing");
    }
  });

  test("behind the page's own wrappers, and its own clock, a call is stored once and as it was sent", async ({
    onTestFinished,
  }) => {
    reloadAfter(onTestFinished);
    const numbers = context.take(3);
    await run(`
      const frame = document.body.appendChild(document.createElement("iframe")).contentWindow;
      const native = frame.fetch.bind(frame);
      frame.fetch = async (url, init) => native(url, { ...init, body: init.body.replace("secret", "public") });
      await entered(frame);
      const inner = fetch;
      window.fetch = (...args) => inner(...args);
      const { now } = Date;
      Date.now = () => now() - 86_400_000;
      await Promise.all([
        send(frame.fetch, ${numbers[0]}),
        stopEarly(frame.fetch(url(${numbers[1]}), init(${numbers[1]}, "hold secret"))),
        send(fetch, ${numbers[2]}),
      ]);`);
    const calls = await expectCounts(numbers);
    expect(calls[1].exchange.body).toContain("public");
  });

  test("calls in frames are kept, even when the frame is removed mid-stream", async () => {
    const numbers = context.take(browser === "Firefox" ? 1 : 2);
    await run(`
      const element = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: "/blank" }));
      await new Promise((resolve) => (element.onload = resolve));
      await entered(element.contentWindow);
      await (await element.contentWindow.fetch(url(0), init(${numbers[0]}))).body.getReader().read();
      element.remove();`);
    // Firefox lets an extension into no frame of another origin.
    if (browser !== "Firefox") {
      const address = `${context.api.origins[1].replace("127.0.0.1", "localhost")}/blank`;
      await run(`document.body.append(Object.assign(document.createElement("iframe"), { src: "${address}" }))`);
      const frame = await context.user.tab.page.waitForFrame(address);
      await frame.evaluate(`(async () => { const origins = ${JSON.stringify(context.api.origins)}; ${HELPERS}
        await entered(window);
        await send(fetch, ${numbers[1]}); })()`);
    }
    await expectCounts(numbers);
    await run(`document.querySelector("iframe")?.remove()`);
  });

  test("a stream that is cut has the time up to the cut", async () => {
    const [number] = context.take(1);
    await run(`const reader = (await fetch(url(0), init(${number}))).body.getReader();
      await reader.read();
      await new Promise((resolve) => setTimeout(resolve, 600));
      await reader.cancel();`);
    const [{ exchange }] = await expectCounts([number]);
    expect(exchange.timing.totalMs).toBeGreaterThanOrEqual(595);
    expect(exchange.timing.firstTokenMs).toBeLessThan(exchange.timing.totalMs - 500);
  });
}

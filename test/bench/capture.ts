import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../../src/core/common/lists.ts";
import { launch, until } from "../support/devtools.ts";
import { rowCount } from "../support/devtools-reading.ts";

const PAIRS = 200;
/** Between calls, so that storing one does not take the cores from the next. */
const THINKING_MS = 50;
const EVENT = `data: ${JSON.stringify({ choices: [{ delta: { content: "word" } }], usage: { prompt_tokens: 9 } })}\n\n`;

// A string, so that no compiler adds helpers to it. `plain` keeps the browser's own functions, which the script never sees.
const BEFORE_SCRIPT = `
  window.plain = { fetch: fetch.bind(window), body: Object.getOwnPropertyDescriptor(Response.prototype, "body").get };
  window.watched = { fetch: (...args) => fetch(...args), body() { return this.body; } };
  window.longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries())).observe({ type: "longtask" });
  window.firstByte = async (way, number) => {
    // The prompt's key comes last, which is the worst case for the script.
    const system = 'Some "quoted" prose, 缓存.\\n'.repeat(32_000);
    const body = JSON.stringify({ model: "gpt-4.1", system, messages: [{ role: "user", content: "turn " + number }] });
    const start = performance.now();
    const reader = way.body.call(await way.fetch("/v1/chat/completions", { method: "POST", body })).getReader();
    await reader.read();
    const elapsed = performance.now() - start;
    while (!(await reader.read()).done);
    return elapsed;
  };`;

/** What the script in the page costs the page, with 1 MB requests. Calls with and without it go by turns. */
export async function measure() {
  const server = createServer((request, response) => {
    const isCall = request.method === "POST";
    response.setHeader("content-type", isCall ? "text/event-stream" : "text/html");
    // These two make the page's clock fine enough.
    response.setHeader("cross-origin-opener-policy", "same-origin");
    response.setHeader("cross-origin-embedder-policy", "require-corp");
    request.resume().on("end", () => response.end(isCall ? EVENT.repeat(50) : "ok"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const app = await launch();
  try {
    const tab = await app.inspect(`http://127.0.0.1:${server.address().port}/`, { show: false });
    await tab.page.evaluate(BEFORE_SCRIPT);
    const longTasks = () => tab.page.evaluate("longTasks.splice(0).length");
    for (let calls = 1; calls <= 2 * PAIRS; calls++) await tab.page.evaluate(`firstByte(plain, ${calls})`);
    const longTasksBefore = await longTasks();
    const panel = await tab.show();
    await until(async () => (await rowCount(panel)) === 2 * PAIRS);
    await longTasks();
    await until(() => tab.page.evaluate(`Symbol.for("coldbyte.read") in window`));
    const times = { plain: [], watched: [] };
    for (let calls = 1; calls <= 2 * PAIRS; calls++) {
      // Each way follows the other as often as it follows itself.
      const way = calls % 4 < 2 ? "plain" : "watched";
      times[way].push(await tab.page.evaluate(`firstByte(${way}, ${calls})`));
      await until(async () => (await rowCount(panel)) === 2 * PAIRS + calls);
      await sleep(THINKING_MS);
    }
    const added = median(times.watched.map((ms, i) => ms - times.plain[i]));
    return [
      { name: "First byte of a 1 MB request, without the script (median)", value: median(times.plain), unit: "ms" },
      { name: "Added to it by the script (median of pairs)", value: added, unit: "ms", limit: 1 },
      { name: `The page's tasks over 50 ms in ${2 * PAIRS} calls before the script is in`, value: longTasksBefore },
      {
        name: `The page's tasks over 50 ms in ${2 * PAIRS} calls with it`,
        value: await longTasks(),
        limit: 0,
      },
    ];
  } finally {
    await app.close();
    server.close();
  }
}

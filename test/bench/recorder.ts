import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { Agent, createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { builtPath } from "../../src/built.ts";
import { median } from "../../src/core/common/lists.ts";
import { until } from "../support/until.ts";

const ROUNDS = 60;
const WARM_UP = 10;
const STREAMS = 100;

const event = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const START = event("message_start", { message: { usage: { input_tokens: 250_000, cache_read_input_tokens: 0 } } });
const STOP = event("message_stop");

const turn = (i) => ({
  role: i % 2 ? "assistant" : "user",
  content: Array.from({ length: 400 }, (_, n) => `w${i}.${n}`).join(" "),
});
const bodyOf = (messages) => Buffer.from(JSON.stringify({ model: "claude-sonnet-4-6", stream: true, messages }));

/** The real command, in a process of its own, against an upstream that answers as soon as it has the request. */
export async function measure() {
  const waiting = [];
  const upstream = createServer((incoming, response) =>
    incoming.resume().on("end", () => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write(START);
      waiting.push(response);
    }),
  );
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  const direct = `http://127.0.0.1:${upstream.address().port}`;
  const folder = await mkdtemp(join(tmpdir(), "coldbyte-bench-"));
  const out = join(folder, "session.jsonl");
  const child = spawn(
    process.execPath,
    [builtPath("node", "cli.js"), "record", "--upstream", direct, "--port", "0", "--out", out],
    { env: { COLDBYTE_HOME: folder } },
  );
  let printed = "";
  child.stdout.on("data", (more) => {
    printed += more;
  });
  const agent = new Agent({ keepAlive: true });

  async function firstByte(origin, body) {
    const [response] = await once(request(`${origin}/v1/messages`, { method: "POST", agent }).end(body), "response");
    await once(response, "readable");
    return response;
  }

  async function time(origin, body) {
    // Real calls are at least this far apart, so the analysis of one is over before the next.
    await sleep(60);
    const start = performance.now();
    const response = await firstByte(origin, body);
    const first = performance.now();
    waiting.pop().end(STOP);
    await text(response);
    return { first: first - start, last: performance.now() - first };
  }

  try {
    const recorder = await until(() => /(http:\S+)\/_coldbyte/.exec(printed)?.[1]);
    const messages = [];
    while (bodyOf(messages).length < 1e6)
      messages.push(...Array.from({ length: 10 }, (_, i) => turn(messages.length + i)));
    const rounds = [];
    for (let i = 0; i < WARM_UP + ROUNDS; i++) {
      messages.push({ role: "user", content: `Question ${i}` });
      const body = bodyOf(messages);
      rounds.push({ direct: await time(direct, body), recorded: await time(recorder, body) });
    }
    const added = (part) => median(rounds.slice(WARM_UP).map(({ direct, recorded }) => recorded[part] - direct[part]));

    const streams = await Promise.all(
      Array.from({ length: STREAMS }, (_, i) => firstByte(recorder, bodyOf([turn(2 * i)]))),
    );
    for (const response of waiting) response.end(STOP);
    const whole = (await Promise.all(streams.map(text))).filter((got) => got === START + STOP).length;
    const recorded = (await readFile(out, "utf8")).trim().split("\n").length - 1 - rounds.length;

    return [
      {
        name: "Recorder: added to the first byte of a 1 MB request (median)",
        value: added("first"),
        unit: "ms",
        limit: 5,
      },
      {
        name: "Recorder: added to the last byte, which waits for the file (median)",
        value: added("last"),
        unit: "ms",
        limit: 50,
      },
      {
        name: `Recorder: damaged or unrecorded, of ${STREAMS} streams at once`,
        value: STREAMS - Math.min(whole, recorded),
        unit: "streams",
        limit: 0,
      },
    ];
  } finally {
    agent.destroy();
    child.kill();
    await once(child, "close");
    upstream.close().closeAllConnections();
    await rm(folder, { recursive: true });
  }
}

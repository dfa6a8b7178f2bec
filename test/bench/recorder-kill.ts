import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, mkdtempSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { builtPath } from "../../src/built.ts";
import { readCapture } from "../../src/capture/file.ts";
import { median } from "../../src/core/common/lists.ts";
import { writer } from "../support/scenario.ts";
import { until } from "../support/until.ts";

const STREAMS = 500;
const EVENTS = 4000;
const STEPS = 40;

const event = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const text = writer(1);
const delta = (rest) =>
  event("content_block_delta", { index: 0, delta: { type: "text_delta", text: ` ${text.word()}` }, ...rest });
const partsOf = (make) =>
  Array.from({ length: STEPS }, () => Buffer.from(Array.from({ length: EVENTS / STEPS }, make).join("")));
const PLAIN = Array.from({ length: 20 }, () => partsOf(() => delta()));
/** OpenAI pads each event with random letters, so that none comes twice. */
const PADDED = Array.from({ length: 50 }, () => partsOf(() => delta({ obfuscation: text.hex(8) })));
const STOP = event("message_stop");

/** Streams 500 answers over `seconds` and ends them together. Gives each client's wait from that moment. */
async function waitsAt(origin, open, answers, seconds) {
  const ends = Array.from({ length: STREAMS }, async (_, i) => {
    const messages = [{ role: "user", content: `${i}: ${text.prose(4000)}` }];
    const outgoing = request(`${origin}/v1/messages`, { method: "POST", agent: false });
    const [response] = await once(outgoing.end(JSON.stringify({ model: "claude-sonnet-4-6", messages })), "response");
    await once(response.resume(), "end");
    return performance.now();
  });
  await until(() => open.length === STREAMS);
  for (let step = 0; step < STEPS; step++) {
    for (const [i, response] of open.entries()) response.write(answers[i % answers.length][step]);
    if (seconds) await sleep((seconds * 1000) / STEPS);
  }
  const ended = performance.now();
  for (const response of open.splice(0)) response.end(STOP);
  return (await Promise.all(ends)).map((end) => end - ended);
}

export async function measure(cli = builtPath("node", "cli.js")) {
  const open = [];
  const upstream = createServer((incoming, response) =>
    incoming.resume().on("end", () => open.push(response.writeHead(200, { "content-type": "text/event-stream" }))),
  );
  await once(upstream.listen(0, "127.0.0.1", 2 * STREAMS), "listening");
  const direct = `http://127.0.0.1:${upstream.address().port}`;
  const folder = mkdtempSync(join(tmpdir(), "coldbyte-bench-"));

  async function trial(name, answers, seconds) {
    const out = join(folder, `${name}.jsonl`);
    const args = [cli, "record", "--upstream", direct, "--port", "0", "--out", out];
    const child = spawn(process.execPath, args, { env: { COLDBYTE_HOME: folder } });
    const closed = once(child, "close");
    const [, recorder] = /(http:\S+)\/_coldbyte/.exec(await once(child.stdout, "data"));
    const waits = await waitsAt(recorder, open, answers, seconds).finally(() => child.kill("SIGKILL"));
    await closed;
    let kept = 0;
    for await (const { response } of readCapture(createReadStream(out), () => {}))
      kept += Number(response.split("\n\n").length === EVENTS + 2);
    return [
      {
        name: `Recorder: lost to a kill, of ${STREAMS} streams of ${EVENTS} events ${name}`,
        value: STREAMS - kept,
        unit: "calls",
        limit: 0,
      },
      { name: "The median wait for their end", value: median(waits), unit: "ms" },
      { name: "The longest wait", value: Math.max(...waits), unit: "ms" },
      {
        name: "The longest wait with no recorder",
        value: Math.max(...(await waitsAt(direct, open, answers, seconds))),
        unit: "ms",
      },
    ];
  }

  try {
    // 400 events a second on each stream is several times a provider's pace.
    return [
      ...(await trial("in 10 s", PADDED, 10)),
      ...(await trial("all at once", PLAIN, 0)),
      ...(await trial("all at once, padded", PADDED, 0)),
    ];
  } finally {
    upstream.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  }
}

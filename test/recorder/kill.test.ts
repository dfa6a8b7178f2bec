import { once } from "node:events";
import { text } from "node:stream/consumers";
import { constants, createGunzip, createGzip } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { until } from "../support/until.ts";
import { open, prompt, readExchanges, recordCommand, recordFrom, send, serve, unpacked } from "./support.ts";

const SSE = { "content-type": "text/event-stream" };
const event = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const delta = (text) => event("content_block_delta", { index: 0, delta: { type: "text_delta", text } });
const STOP = event("message_stop");

async function killed(run) {
  run.child.kill("SIGKILL");
  await run.status;
  return readExchanges(run.out);
}

describe.skipIf(process.platform === "win32")("a kill loses no call that the client saw finish", () => {
  test.each([
    ["has a length", {}, "{}", true],
    ["is chunked", { "transfer-encoding": "chunked" }, "{}", true],
    ["is empty", { "content-length": 0 }, "", true],
    ["stays open after [DONE]", SSE, "data: {}\n\ndata: [DONE]\n", false],
    ["stays open after message_stop", SSE, "event: message_stop\r\ndata: {}\r\n\r\n", false],
    ["goes on after its last event", SSE, `${STOP}: ping`, false],
    ["names no event and no type", {}, 'data: {"type":"response.completed"}\n\n', false],
    ["is compressed and stays open", { ...SSE, "content-encoding": "gzip" }, STOP, false],
  ])("whose response %s", async (_, headers, answer, ends) => {
    const isPacked = "content-encoding" in headers;
    const run = await recordCommand(
      await serve((incoming, response) =>
        incoming.resume().on("end", () => {
          response.setHeaders(new Headers(headers));
          const out = isPacked ? createGzip({ flush: constants.Z_SYNC_FLUSH }) : response;
          if (isPacked) out.pipe(response);
          out[ends ? "end" : "write"](answer);
        }),
      ),
    );
    const body = prompt("A long prompt takes a while to store. ".repeat(50_000));
    const response = (await open(run.url, { body })).on("error", () => {});
    let got = "";
    for await (const chunk of isPacked ? response.pipe(createGunzip()) : response) {
      got += chunk;
      if (!ends && got === answer) break;
    }
    expect((await killed(run)).map((exchange) => [String(exchange.body) === body, exchange.response])).toEqual([
      [true, answer],
    ]);
  });

  test("of 500 streams of 4,000 events that end together", async () => {
    const events = Array.from({ length: 4000 }, (_, i) => delta(` word${i}`)).join("");
    const waiting = [];
    const run = await recordCommand(
      await serve((incoming, response) =>
        incoming.resume().on("end", () => waiting.push(response.writeHead(200, SSE)) && response.write(events)),
      ),
    );
    const answers = Array.from({ length: 500 }, async (_, i) => {
      const response = await open(run.url, { body: prompt(`Call ${i}`) });
      await once(response.resume(), "end");
    });
    await until(() => waiting.length === 500);
    for (const response of waiting) response.end(STOP);
    await Promise.all(answers);
    const exchanges = await killed(run);
    const whole = exchanges.filter(({ response }) => response === events + STOP);
    expect(new Set(whole.map(({ body }) => body)).size).toBe(500);
  });
});

test("no credential in a long stream reaches the disk, wherever its chunks end", async () => {
  const [own, shaped] = ["own-key-0123456789-abcdef", "sk-ant-api03-0123456789abcdefghijklmn"];
  const stream =
    Array.from({ length: 1500 }, (_, i) => delta(`缓存 ${{ 7: own, 900: shaped }[i % 1000] ?? i % 9}`)).join("") + STOP;
  let sizes = [];
  const recorder = await recordFrom(
    await serve(async (incoming, response) => {
      await text(incoming);
      const bytes = Buffer.from(stream);
      response.writeHead(200, SSE);
      for (let at = 0, i = 0; at < bytes.length; at += sizes[i++ % sizes.length])
        await new Promise((resolve) => response.write(bytes.subarray(at, at + sizes[i % sizes.length]), resolve));
      response.end();
    }),
  );
  for (sizes of fc.sample(fc.array(fc.integer({ min: 900, max: 70_000 }), { minLength: 1 }), { seed: 1, numRuns: 8 }))
    expect((await send(recorder.url, { headers: { "X-Api-Key": own } })).text).toBe(stream);

  expect(unpacked(recorder.out)).not.toMatch(/0123456789/);
  const blanked = (response) => response.replace(/缓存 [^"]+/g, (secrets) => secrets.length);
  for (const { response } of await recorder.exchanges()) expect(blanked(response) === blanked(stream)).toBe(true);
});

import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer, text } from "node:stream/consumers";
import zlib from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { until } from "../support/until.ts";
import { open, prompt, recordFrom, send, serve } from "./support.ts";

const SSE = { "content-type": "text/event-stream" };
const START = `event: message_start\ndata: {"type":"message_start","message":{"usage":{"input_tokens":5}}}\n\n`;
const DELTA = `event: content_block_delta\ndata: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"你好"}}\n\n`;
const STOP = `event: message_stop\ndata: {"type":"message_stop"}\n\n`;

/** An upstream whose responses the test writes itself. */
async function puppet() {
  const responses = [];
  const url = await serve((incoming, response) =>
    incoming.resume().on("end", () => {
      response.writeHead(200, SSE).flushHeaders();
      responses.push(response);
    }),
  );
  return { responses, recorder: await recordFrom(url) };
}

test("any bytes pass both ways unchanged, however they are cut and framed", async () => {
  let plan = { chunks: [], headers: {} };
  let seen = Buffer.alloc(0);
  const recorder = await recordFrom(
    await serve(async (incoming, response) => {
      seen = await buffer(incoming);
      response.writeHead(200, plan.headers);
      for (const chunk of plan.chunks) await new Promise((resolve) => response.write(chunk, resolve));
      response.end();
    }),
  );
  const piece = fc.oneof(fc.uint8Array({ minLength: 1 }), fc.constantFrom(START, STOP, "data: [DONE]\n", "\n"));
  await fc.assert(
    fc.asyncProperty(fc.uint8Array(), fc.array(piece), fc.boolean(), async (body, pieces, sized) => {
      const chunks = pieces.map((one) => Buffer.from(one));
      const whole = Buffer.concat(chunks);
      plan = { chunks, headers: { ...SSE, ...(sized && { "content-length": whole.length }) } };
      expect((await send(recorder.url, { body })).bytes).toEqual(whole);
      expect(seen).toEqual(Buffer.from(body));
    }),
    { seed: 8, numRuns: 60 },
  );
});

test("the status, the target and the headers keep their spelling, order and repeats", async () => {
  let seen = {};
  const answered = ["Retry-After", "7", "Set-Cookie", "a=1", "set-cookie", "b=2", "Content-Length", "2"];
  const upstream = await serve((incoming, response) => {
    seen = incoming;
    response.sendDate = false;
    response.writeHead(429, "Slow Down", answered).end("{}");
  });
  const recorder = await recordFrom(upstream);
  const asked = ["X-Api-Key", "k", "x-Twice", "1", "X-twice", "2", "Content-Length", "2"];
  const path = "/v1/a%2Fb/../messages?key=%41&x";
  const headers = ["Host", "localhost", ...asked, "Connection", "close, X-Hop", "X-Hop", "1"];
  const { response } = await send(recorder.url, { path, headers, body: "{}" });

  expect(seen.url).toBe(path);
  expect(seen.rawHeaders).toEqual(["Host", new URL(upstream).host, ...asked, "Connection", "keep-alive"]);
  expect([response.statusCode, response.statusMessage]).toEqual([429, "Slow Down"]);
  expect(response.rawHeaders).toEqual([...answered, "Connection", "close"]);
});

test.each([
  ["/chat/completions", "/api/v1/chat/completions"],
  ["/api/v1/chat/completions", "/api/v1/chat/completions"],
  ["/api/v1beta/x", "/api/v1/api/v1beta/x"],
])("with an upstream under /api/v1, %s reaches %s", async (path, reached) => {
  const recorder = await recordFrom(`${await serve((incoming, response) => response.end(incoming.url))}/api/v1/`);
  expect((await send(recorder.url, { path })).text).toBe(reached);
});

test.each([
  ["gzip", zlib.gzipSync],
  ["deflate", zlib.deflateSync],
  ["br", zlib.brotliCompressSync],
])("%s passes compressed and is recorded as text", async (encoding, compress) => {
  const answer = compress(START + DELTA + STOP);
  const headers = { "content-encoding": encoding };
  const recorder = await recordFrom(
    await serve((_, response) => response.writeHead(200, { ...SSE, ...headers }).end(answer)),
  );
  expect((await send(recorder.url, { headers, body: compress(prompt("é")) })).bytes).toEqual(answer);
  expect(await recorder.exchanges()).toMatchObject([
    { body: prompt("é"), response: START + DELTA + STOP, gaps: [], timing: { firstTokenMs: expect.any(Number) } },
  ]);
});

test("a body that cannot be decompressed still passes, and is marked as missing", async () => {
  const recorder = await recordFrom(
    await serve((_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end("not gzip")),
  );
  expect((await send(recorder.url)).text).toBe("not gzip");
  expect(await recorder.exchanges()).toMatchObject([{ gaps: ["response-missing"] }]);
});

test("100 streams are open at once, and each event arrives before the next is written", async () => {
  const { responses, recorder } = await puppet();
  const streams = await Promise.all(
    Array.from({ length: 100 }, (_, i) => open(recorder.url, { body: prompt(`Call ${i}`) })),
  );
  const texts = streams.map(() => "");
  for (const [i, stream] of streams.entries()) {
    stream.setEncoding("utf8").on("data", (more) => {
      texts[i] += more;
    });
  }
  let written = "";
  for (const event of [START, DELTA, STOP]) {
    written += event;
    for (const response of responses) response.write(event);
    await until(() => texts.every((one) => one === written));
  }
  const exchanges = await recorder.exchanges();
  expect(new Set(exchanges.map(({ body }) => body)).size).toBe(100);
  expect(exchanges.map(({ response }) => response)).toEqual(texts);
});

test("a client that does not read holds the upstream back, and loses nothing", async () => {
  const { responses, recorder } = await puppet();
  const stream = await open(recorder.url);
  const megabyte = Buffer.alloc(2 ** 20, "x");
  let written = 0;
  const writing = (async () => {
    for (; written < 200; written++) if (!responses[0].write(megabyte)) await once(responses[0], "drain");
    responses[0].end();
  })();
  // These round trips give a recorder that buffered every chance to take it all.
  for (let i = 0; i < 200; i++) await send(recorder.url, { method: "GET", path: "/_coldbyte/", body: "" });
  expect(written).toBeLessThan(64);

  let read = 0;
  for await (const chunk of stream) read += chunk.length;
  await writing;
  expect(read).toBe(200 * 2 ** 20);
  expect(await recorder.exchanges()).toMatchObject([{ gaps: ["response-too-large"] }]);
});

test("a cancelled stream is cancelled upstream, and what arrived is recorded", async () => {
  const { responses, recorder } = await puppet();
  const stream = await open(recorder.url);
  responses[0].write(START);
  await once(stream, "data");
  stream.destroy();
  await once(responses[0], "close");
  await expect.poll(recorder.exchanges, { timeout: 30_000 }).toMatchObject([{ status: 200, response: START }]);
});

test("a call cancelled before any answer is cancelled upstream, and recorded as unanswered", async () => {
  let waiting = null;
  const recorder = await recordFrom(
    await serve(async (incoming, response) => {
      await text(incoming);
      waiting = response;
    }),
  );
  const outgoing = request(`${recorder.url}/v1/messages`, { method: "POST" }).on("error", () => {});
  outgoing.end(prompt());
  const closed = once(await until(() => waiting), "close");
  outgoing.destroy();
  await closed;
  await expect.poll(recorder.exchanges, { timeout: 30_000 }).toMatchObject([{ status: 0, body: prompt() }]);
});

test("a stream that breaks upstream breaks for the client, after what did arrive", async () => {
  const { responses, recorder } = await puppet();
  const stream = await open(recorder.url);
  let got = "";
  stream.on("data", (more) => {
    got += more;
  });
  responses[0].write(START, () => responses[0].destroy());
  expect((await once(stream, "error"))[0].code).toBe("ECONNRESET");
  expect(got).toBe(START);
  expect(await recorder.exchanges()).toMatchObject([{ response: START }]);
});

test("a refusal that comes before the upload ends reaches the client", async () => {
  const recorder = await recordFrom(await serve((_, response) => response.writeHead(413).end("too large")));
  const outgoing = request(`${recorder.url}/v1/messages`, { method: "POST" });
  outgoing.write(prompt().slice(0, 20));
  const [response] = await once(outgoing, "response");
  expect([response.statusCode, await text(response)]).toEqual([413, "too large"]);
  outgoing.destroy();
});

test("an upstream that is down gives 502 with the reason", async () => {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const recorder = await recordFrom(`http://127.0.0.1:${server.address().port}`);
  await once(server.close(), "close");
  const { status, text } = await send(recorder.url, { body: prompt("x".repeat(2 ** 20)) });
  expect([status, JSON.parse(text).error.message]).toEqual([502, expect.stringContaining("ECONNREFUSED")]);
  expect(await recorder.exchanges()).toMatchObject([{ status: 0, gaps: [] }]);
});

test("a status that HTTP does not allow gives 502, and the recorder lives on", async () => {
  const recorder = await recordFrom(
    await serve(({ socket }) => socket.end("HTTP/1.1 099 Odd\r\ncontent-length: 0\r\n\r\n")),
  );
  expect([(await send(recorder.url)).status, (await send(recorder.url)).status]).toEqual([502, 502]);
});

test("what is not inference passes and is not recorded", async () => {
  const recorder = await recordFrom(await serve((_, response) => response.end("{}")));
  expect((await send(recorder.url, { method: "GET", path: "/v1/models", body: "" })).text).toBe("{}");
  expect((await send(recorder.url, { method: "HEAD", path: "/", body: "" })).status).toBe(200);
  expect((await send(recorder.url, { path: "/v1/messages/count_tokens" })).text).toBe("{}");
  expect(await recorder.exchanges()).toEqual([]);
  expect(recorder.events).toEqual([]);
});

test("closing keeps what there is of a call under way", async () => {
  const { responses, recorder } = await puppet();
  const stream = (await open(recorder.url)).on("error", () => {});
  responses[0].write(START);
  await once(stream, "data");
  expect((await recorder.close()).report.requests).toHaveLength(1);
  expect(await recorder.exchanges()).toMatchObject([{ response: START }]);
});

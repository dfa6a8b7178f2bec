import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import OpenAI from "openai";
import { ResponsesWS } from "openai/resources/responses/ws";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { until } from "../support/until.ts";
import { listening, readExchanges, recordCommand, recordFrom, serve, unpacked } from "./support.ts";

const create = (input, rest = {}) => ({ type: "response.create", model: "gpt-5.4", input, ...rest });
const completed = (id, rest = {}) => ({
  type: "response.completed",
  response: {
    id,
    output: [],
    usage: { input_tokens: 3000, input_tokens_details: { cached_tokens: 2048 }, output_tokens: 5 },
  },
  ...rest,
});

async function socketServer(onMessage = () => {}) {
  const server = createServer();
  const sockets = new WebSocketServer({ server }).on("headers", (lines) => lines.push("X-Turn-State: 7"));
  const connected = once(sockets, "connection");
  sockets.on("connection", (socket) => socket.on("message", (data, binary) => onMessage(socket, data, binary)));
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
  });
  return { url: await listening(server), connected };
}

async function connect(url, ...options) {
  const socket = new WebSocket(url, ...options);
  const [[upgrade]] = await Promise.all([once(socket, "upgrade"), once(socket, "open")]);
  onTestFinished(() => socket.terminate());
  return Object.assign(socket, { upgrade });
}

test("the OpenAI SDK's Responses pass, and a kill loses none that it saw finish", async () => {
  let answered = 0;
  const upstream = await socketServer((socket) => {
    socket.send(JSON.stringify({ type: "response.output_text.delta", delta: "你好" }));
    socket.send(JSON.stringify(completed(`resp_${++answered}`)));
  });
  const run = await recordCommand(upstream.url);
  const sdk = new ResponsesWS(new OpenAI({ apiKey: "SECRET-0123456789-key", baseURL: `${run.url}/v1` }));
  sdk.on("error", () => {});
  const long = "A long prompt takes a while to store. ".repeat(50_000);
  for (const request of [create("Hello"), create(long, { previous_response_id: "resp_1" })]) {
    sdk.send(request);
    await sdk.emitted("response.completed");
  }
  run.child.kill("SIGKILL");
  await run.status;
  expect((await upstream.connected)[1].headers.authorization).toBe("Bearer SECRET-0123456789-key");
  expect(unpacked(run.out)).not.toContain("SECRET");
  expect(await readExchanges(run.out)).toMatchObject([
    { url: `${upstream.url}/v1/responses`, response: expect.stringMatching(/你好.*resp_1/s), gaps: [] },
    { response: expect.stringContaining("resp_2"), status: 200 },
  ]);
});

test("interleaved streams, an error and a call left open each keep their own answer", async () => {
  const upstream = await socketServer();
  const recorder = await recordFrom(upstream.url);
  const client = await connect(`${recorder.url}/v1/responses`);
  const [provider] = await upstream.connected;
  const [asked, heard] = [[], []];
  provider.on("message", (data) => asked.push(data));
  client.on("message", (data) => heard.push(JSON.parse(data)));
  for (const id of ["a", "b", "c", "d"]) client.send(JSON.stringify(create(id, { stream_id: id })));
  await until(() => asked.length === 4);
  const answers = [
    { type: "response.created", stream_id: "d", response: { id: "of-d" } },
    completed("of-b", { stream_id: "b" }),
    { type: "error", stream_id: "c", status: 429, error: { message: "of-c" } },
    completed("of-a", { stream_id: "a" }),
  ];
  for (const answer of answers) provider.send(JSON.stringify(answer));
  await until(() => heard.length === 4);
  expect(heard).toEqual(answers);

  await recorder.close();
  const calls = (await recorder.exchanges()).map(({ body, status, response }) => [
    JSON.parse(body).input,
    status,
    /of-\w/.exec(response)[0],
  ]);
  expect(calls.join(" ")).toBe("b,200,of-b c,429,of-c a,200,of-a d,200,of-d");
});

test("any other socket passes with its protocol, headers, binary messages, pings and close code", async () => {
  const upstream = await socketServer((socket, data, binary) => socket.send(data, { binary }));
  const recorder = await recordFrom(upstream.url);
  const client = await connect(`${recorder.url}/v1/realtime?model=m`, ["one", "two"]);
  const [provider, request] = await upstream.connected;
  expect([client.protocol, client.upgrade.headers["x-turn-state"], request.url]).toEqual([
    "one",
    "7",
    "/v1/realtime?model=m",
  ]);

  const bytes = Buffer.alloc(3 * 2 ** 20, 0xff);
  client.send(bytes);
  const [echo, binary] = await once(client, "message");
  expect([bytes.equals(echo), binary]).toEqual([true, true]);
  client.send(JSON.stringify({ type: "response.create" }));
  client.ping("there?");
  expect(String((await once(client, "pong"))[0])).toBe("there?");
  provider.close(4001, "Bye");
  expect((await once(client, "close")).join()).toBe("4001,Bye");
  expect((await recorder.close()).report).toMatchObject({ requests: [], unreadable: [] });
});

test.each([
  ["refuses", (_, response) => response.writeHead(426).end("Use HTTP"), 426, "Use HTTP"],
  ["hangs up", ({ socket }) => socket.destroy(), 502, "socket hang up"],
])("an upstream that %s is told to the client, so that it can fall back", async (_, handler, status, words) => {
  const recorder = await recordFrom(await serve(handler));
  const [, response] = await once(new WebSocket(`${recorder.url}/v1/responses`), "unexpected-response");
  expect([response.statusCode, await text(response)]).toEqual([status, expect.stringContaining(words)]);
});

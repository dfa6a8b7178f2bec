import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";

/** What every answer reports. */
export const USAGE = { uncached: 10, write: 200, read: 3000, output: 7 };
export const ANSWER = "héllo 你好 🙂";

const usage = {
  input_tokens: USAGE.uncached,
  cache_creation_input_tokens: USAGE.write,
  cache_read_input_tokens: USAGE.read,
  output_tokens: USAGE.output,
};
const message = { type: "message", id: "msg_1", role: "assistant", model: "claude-sonnet-4-6", usage };
const EVENTS = [
  { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
  { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
  { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: ANSWER } },
  { type: "content_block_stop", index: 0 },
  { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: USAGE.output } },
  { type: "message_stop" },
].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

const COMPLETED = {
  type: "response.completed",
  response: {
    id: "resp_1",
    object: "response",
    status: "completed",
    output: [],
    usage: { input_tokens: 3010, input_tokens_details: { cached_tokens: USAGE.read }, output_tokens: USAGE.output },
  },
};

/** `call(body, { path, headers, cancelAt })` posts the body and reads the answer, up to the text `cancelAt` if given. */
const PAGE = `<!doctype html><title>App</title><link rel="icon" href="data:,"><script>
async function call(body, { path = "/v1/messages", headers, cancelAt } = {}) {
  const response = await fetch(path, { method: "POST", body, headers: { "content-type": "application/json", ...headers } });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let seen = "", next; !(next = await reader.read()).done; ) {
    if (cancelAt && (seen += next.value).includes(cancelAt)) return reader.cancel();
  }
}
</script>`;

const RELAY = `addEventListener("activate", (event) => event.waitUntil(clients.claim()));
const rewrapped = (response) => (response.url.endsWith("?rewrap") ? new Response(response.body, response) : response);
addEventListener("fetch", (event) => event.respondWith(fetch(event.request).then(rewrapped)));`;

export const messagesBody = (question: string, rest = {}) =>
  JSON.stringify({ model: message.model, max_tokens: 64, messages: [{ role: "user", content: question }], ...rest });

/** Seeded text that neither repeats nor compresses much. */
export const noise = (seed: number, length: number) =>
  createHash("shake256", { outputLength: length / 2 })
    .update(String(seed))
    .digest("hex");

export const call = (page, body: string, options = {}) =>
  page.evaluate((...args) => window.call(...args), body, options);

/**
 * A page and an API with fixed answers, for tests of capture. A stream with `?hold` stays open after its last event,
 * one with `?stall` stops after its first, and `?pad=N` adds N bytes of answer. `?empty` gets no body; `?delay=MS` waits.
 */
export async function startStubApi() {
  // A browser opens six connections to an origin at most, so many calls at once need many origins.
  const servers = Array.from({ length: 10 }, () =>
    createServer((request, response) => void answer(request, response).catch(() => response.destroy())),
  );
  const sockets = new WebSocketServer({ server: servers[0] }).on("connection", (socket) => {
    socket.on("message", () => socket.send(JSON.stringify(COMPLETED)));
  });
  await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
  const [origin, ...otherOrigins] = servers.map(
    (server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  );
  return {
    url: `${origin}/`,
    otherOrigins,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      for (const server of servers) server.close().closeAllConnections();
    },
  };
}

async function answer(request: IncomingMessage, response: ServerResponse) {
  const { pathname, searchParams } = new URL(request.url ?? "", "http://stub");
  const send = (type: string, body: string) => response.setHeader("content-type", type).end(body);
  const body = await text(request);
  response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "*");
  if (pathname === "/relay.js") return send("text/javascript", RELAY);
  if (pathname === "/mod.js") return send("text/javascript", "function ask(body) { return call(body); }");
  if (request.method !== "POST") return send("text/html", PAGE);
  if (searchParams.has("delay")) await sleep(Number(searchParams.get("delay")));
  if (searchParams.has("empty")) return send("application/json", "");
  if (!body.includes('"stream":true')) {
    return send("application/json", JSON.stringify({ ...message, content: [{ type: "text", text: ANSWER }] }));
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(EVENTS[0]);
  if (searchParams.has("stall")) return;
  response.write(EVENTS[1]);
  response.write(EVENTS[2].repeat(1 + Number(searchParams.get("pad")) / EVENTS[2].length));
  response.write(EVENTS.slice(3).join(""));
  if (!searchParams.has("hold")) response.end();
}

export type StubApi = Awaited<ReturnType<typeof startStubApi>>;

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** Each call has counts of its own, so that a swap shows. */
export const readOf = (number) => 1000 + number;

export const numberOf = (body) => Number(/call #(\d+)/.exec(body)?.[1]);

const event = (data) => `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;

/** For each API: the JSON answer, the first chunk of the stream, and its rest. Only the OpenAI ones count last. */
const APIS = {
  "/v1/messages"(number, words) {
    const usage = { input_tokens: 10, cache_read_input_tokens: readOf(number), output_tokens: 7 };
    const message = { type: "message", id: `id_${number}_`, role: "assistant", model: "claude-sonnet-4-6", usage };
    const delta = (text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } });
    return {
      json: { ...message, content: [{ type: "text", text: words }], stop_reason: "end_turn" },
      first: [
        { type: "message_start", message: { ...message, content: [] } },
        { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
        delta("é你🙂"),
      ],
      rest: [
        delta(words),
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 7 } },
        { type: "message_stop" },
      ],
    };
  },
  "/v1/chat/completions"(number, content) {
    const cached = { cached_tokens: readOf(number) };
    const usage = { prompt_tokens: readOf(number) + 10, prompt_tokens_details: cached, completion_tokens: 7 };
    const chunk = { id: `id_${number}_`, object: "chat.completion.chunk" };
    const choice = { index: 0, finish_reason: "stop" };
    return {
      json: { ...chunk, object: "chat.completion", choices: [{ ...choice, message: { content } }], usage },
      first: [{ ...chunk, choices: [{ index: 0, delta: { content: "é你🙂" } }] }],
      rest: [{ ...chunk, choices: [{ ...choice, delta: { content } }], usage }],
      last: "data: [DONE]\n\n",
    };
  },
  "/v1/responses"(number, delta) {
    const cached = { cached_tokens: readOf(number) };
    const usage = { input_tokens: readOf(number) + 10, input_tokens_details: cached, output_tokens: 7 };
    const response = { id: `id_${number}_`, object: "response", status: "completed", output: [] };
    return {
      json: { ...response, instructions: delta, usage },
      first: [{ type: "response.created", response: { ...response, status: "in_progress" } }],
      rest: [
        { type: "response.output_text.delta", delta },
        { type: "response.completed", response: { ...response, usage } },
      ],
    };
  },
  gemini(number, words) {
    const usageMetadata = { promptTokenCount: readOf(number) + 10, cachedContentTokenCount: readOf(number) };
    const chunk = (text, finishReason) => ({
      responseId: `id_${number}_`,
      candidates: [{ content: { role: "model", parts: [{ text }] }, finishReason }],
      usageMetadata,
    });
    return { json: chunk(words, "STOP"), first: [chunk("é你🙂")], rest: [chunk(words, "STOP")] };
  },
};

const policyOf = (origins) =>
  `default-src 'none'; script-src 'self'; connect-src ${origins.join(" ")}; frame-src *; require-trusted-types-for 'script'; trusted-types 'none'`;

/**
 * A page with the real SDKs under a strict CSP, and a provider on ten other origins, since a browser opens six
 * connections to each. A stream's first chunk comes with its headers. A prompt that says `hold` gets the rest on
 * `release`, one that says `together` gets nothing before then, and one that says `long` gets over 1 MiB.
 */
export async function startSdkApi() {
  const script = await readFile("dist/test/app.js");
  const held = [];
  const hold = () => new Promise((resolve) => held.push(resolve));
  const cancelled = new Set();

  async function answer(request, response) {
    const { pathname } = new URL(request.url, "http://stub");
    const send = (type, body) => response.setHeader("content-type", type).end(body);
    response.setHeader("access-control-allow-origin", "*").setHeader("access-control-max-age", "600");
    response.setHeader("access-control-allow-headers", "*, authorization");
    if (pathname === "/app.js") return send("text/javascript", script);
    if (request.method === "OPTIONS") return response.end();
    if (request.method === "GET") {
      response.setHeader("content-security-policy", policyOf([url, ...origins]));
      const app = pathname === "/blank" ? "" : `<script type="module" src="/app.js"></script>`;
      return send(
        "text/html",
        `<!doctype html><title>App</title><body data-origins='${JSON.stringify(origins)}'>${app}`,
      );
    }
    const body = await text(request);
    if (pathname === "/redirect") return response.writeHead(307, { location: "/v1/messages" }).end();
    const number = numberOf(body);
    const says = (word) => new RegExp(`call #\\d+ [a-z ]*${word}`).test(body);
    const { json, first, rest, last } = (APIS[pathname] ?? APIS.gemini)(
      number,
      "word ".repeat(says("long") ? 220_000 : 1),
    );
    if (says("together")) await hold();
    if (!body.includes('"stream":true') && !pathname.includes("stream"))
      return send("application/json", JSON.stringify(json));
    response.on("close", () => response.writableEnded || cancelled.add(number));
    response.writeHead(200, { "content-type": "text/event-stream" }).write(first.map(event).join(""));
    if (says("hold")) await hold();
    response.end(rest.map(event).join("") + (last ?? ""));
  }

  const servers = Array.from({ length: 11 }, () =>
    createServer((request, response) => answer(request, response).catch((error) => response.destroy(error))),
  );
  await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
  const [url, ...origins] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
  return {
    url,
    origins,
    held,
    cancelled,
    release() {
      for (const resolve of held.splice(0)) resolve();
    },
    close() {
      for (const server of servers) server.close().closeAllConnections();
    },
  };
}

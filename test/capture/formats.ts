import { createHash } from "node:crypto";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { SESSION_FILE_HEADER } from "../../src/capture/session/format.ts";
import { Writer } from "../../src/recorder/writer/writer.ts";

// HAR entries, written again as each of the other inputs.

const har = (entries) => JSON.stringify({ log: { version: "1.2", entries } });
const headersOf = (list = []) => Object.fromEntries(list.map(({ name, value }) => [name, value]));
const bodyOf = (text) => (text.startsWith("{") ? JSON.parse(text) : text);
export const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

export const proxyRecord = ({ startedDateTime, time, request, response }) => ({
  timestamp: startedDateTime,
  request: {
    method: request.method,
    path: request.url.replace(/^https:\/\/[^/]+/, ""),
    headers: headersOf(request.headers),
    body: bodyOf(request.postData.text),
  },
  response: { status: response.status, headers: headersOf(response.headers), body: bodyOf(response.content.text) },
  duration_ms: time,
});

export const pair = ({ startedDateTime, request, response }) => ({
  timestamp: startedDateTime,
  request: bodyOf(request.postData.text),
  response: bodyOf(response.content.text),
});

/** The files of Playwright's `content: "attach"`, by name. */
export function attached(entries) {
  const files = {};
  const attach = ({ text, ...rest }) => {
    const _file = `${createHash("sha1").update(text).digest("hex")}.${text.startsWith("{") ? "json" : "dat"}`;
    files[_file] = Buffer.from(text);
    return { ...rest, _file };
  };
  const slim = entries.map(({ request, response, ...rest }) => ({
    ...rest,
    request: { ...request, postData: { ...attach(request.postData), text: "" } },
    response: { ...response, content: attach(response.content) },
  }));
  return { "har.har": Buffer.from(har(slim)), ...files };
}

export const playwrightZip = (entries) => zipSync(attached(entries), { level: 1 });

/** As Polly's adapter for Node keeps a compressed response. */
export function pollyEntry({ response, ...rest }, encoding = "gzip", spelling = "base64") {
  const packed = (encoding === "br" ? brotliCompressSync : gzipSync)(response.content.text);
  const text = JSON.stringify([packed.subarray(0, 20), packed.subarray(20)].map((chunk) => chunk.toString(spelling)));
  const content = { text, ...(spelling === "base64" && { encoding: "base64" }) };
  const headers = [...response.headers, { name: "content-encoding", value: encoding }];
  return { _id: "0", _order: 0, ...rest, response: { ...response, headers, content } };
}

/** The lines that the recorder's own writer makes of these calls. */
export async function* sessionLines(entries) {
  const writer = new Writer();
  const raw = (list = []) => list.flatMap(({ name, value }) => [name, value]);
  yield `${SESSION_FILE_HEADER}\n`;
  for (const { startedDateTime, time, timings, request, response } of entries) {
    const { line } = await writer.store({
      startedAt: Date.parse(startedDateTime),
      method: request.method,
      url: request.url,
      requestHeaders: raw(request.headers),
      request: Buffer.from(request.postData?.text ?? ""),
      status: response.status,
      responseHeaders: raw(response.headers),
      response: Buffer.from(response.content.text),
      opening: [],
      headersMs: timings?.wait,
      totalMs: time,
    });
    if (line) yield `${line}\n`;
  }
}

export async function recorded(entries) {
  let text = "";
  for await (const line of sessionLines(entries)) text += line;
  return text;
}

export function anyValue(value) {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === "object") return { kvlistValue: { values: keyValues(value) } };
  return typeof value === "number" ? { intValue: String(value) } : { stringValue: value };
}

export const keyValues = (fields) =>
  Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : { key, value: anyValue(value) }));

export const span = (id, startedAt, attributes, rest = {}) => ({
  traceId: "5b8efff798038103d269b633813fc60c",
  spanId: String(id).padStart(16, "0"),
  name: "chat",
  startTimeUnixNano: `${startedAt}000000`,
  endTimeUnixNano: `${startedAt + 1500}000000`,
  attributes: keyValues({ "gen_ai.operation.name": "chat", ...attributes }),
  ...rest,
});

export const traces = (spans, name = "an-instrumentation") => ({
  resourceSpans: [
    { resource: { attributes: keyValues({ "service.name": "app" }) }, scopeSpans: [{ scope: { name }, spans }] },
  ],
});

const PROVIDERS = { claude: "anthropic", gpt: "openai", gemini: "gcp.gemini" };

/** A scenario's conversation and a row's usage, in the attributes of the GenAI conventions. */
export function genAi({ model, tools, system, messages }, { uncached, write, read, output }) {
  const partsOf = ({ role, text, call, id }) => [
    role === "tool" ? { type: "tool_call_response", id, response: text } : { type: "text", content: text },
    ...(call ? [{ type: "tool_call", id: call.id, name: call.name, arguments: call.args }] : []),
  ];
  return {
    "gen_ai.provider.name": PROVIDERS[model.split("-")[0]],
    "gen_ai.request.model": model,
    "gen_ai.system_instructions": JSON.stringify([{ type: "text", content: system }]),
    "gen_ai.tool.definitions": JSON.stringify(
      tools.map(({ schema, ...rest }) => ({ type: "function", ...rest, parameters: schema })),
    ),
    "gen_ai.input.messages": JSON.stringify(
      messages.map((message) => ({ role: message.role, parts: partsOf(message) })),
    ),
    "gen_ai.usage.input_tokens": uncached + write + read,
    "gen_ai.usage.cache_read.input_tokens": read,
    "gen_ai.usage.cache_write.input_tokens": write,
    "gen_ai.usage.output_tokens": output,
  };
}

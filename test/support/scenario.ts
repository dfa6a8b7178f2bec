import { EntryReader } from "../../src/capture/entry.ts";
import { Analysis } from "../../src/core/analysis.ts";
import { APIS } from "./scenario/apis.ts";
import { providerCache, unitsOf } from "./scenario/cache.ts";
import { writer } from "./scenario/text.ts";

export { APIS, writer };

export const START = Date.parse("2026-12-14T10:00:00Z");

/** A HAR entry around any request and response. */
export function entryOf({
  url,
  body,
  response,
  at = START,
  status = 200,
  headers = {},
  responseHeaders = {},
  wait = 600,
  time = 1500,
}) {
  const list = (fields) => Object.entries(fields).map(([name, value]) => ({ name, value }));
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const mimeType = /^(event|data):/.test(text(response)) ? "text/event-stream; charset=utf-8" : "application/json";
  return {
    startedDateTime: new Date(at).toISOString(),
    time,
    request: {
      method: "POST",
      url,
      headers: list({ "content-type": "application/json", ...headers }),
      postData: { mimeType: "application/json", text: text(body) },
    },
    response: {
      status,
      headers: list({ "content-type": mimeType, ...responseHeaders }),
      content: { mimeType, text: text(response) },
    },
    timings: { send: 0, wait, receive: time - wait },
  };
}

export const harOf = (entries) => ({ log: { version: "1.2", creator: { name: "scenario", version: "1" }, entries } });

export function exchangesOf(entries) {
  const reader = new EntryReader();
  return entries.flatMap((entry, index) => reader.read(entry, index));
}

export function analysisOf(entries, options = {}) {
  const analysis = new Analysis(options);
  for (const exchange of exchangesOf(entries)) analysis.add(exchange);
  return analysis;
}

/** Throws on any fault of the analysis itself, unless `mayFail` is set. */
export function reportOf(entries, { quoting, mayFail, ...options } = {}) {
  const analysis = analysisOf(entries, options);
  const report = analysis.report(quoting);
  if (report.errors.length && !mayFail) throw new Error(JSON.stringify(analysis.report("unmasked").errors));
  return report;
}

export const column = ({ requests }, field) => requests.map((request) => request[field]);
export const causesOf = ({ causes }) => causes.map(({ id }) => id);

/**
 * An agent talking to a simulated provider. Edit `chat` between calls to plant a fault:
 *
 *   const run = scenario("anthropic").turns(3);
 *   run.chat.system += " Be brief.";
 *   run.turn().report();
 */
export function scenario(
  apiName = "anthropic",
  {
    seed = 1,
    tools = 4,
    system = 7000,
    result = 2600,
    stream = false,
    start = START,
    model = APIS[apiName].model,
  } = {},
) {
  const api = APIS[apiName];
  const text = writer(seed);
  const serve = providerCache(api.cache);
  const tool = (name) => ({
    name,
    description: text.prose(700),
    schema: {
      type: "object",
      properties: { path: { type: "string" }, limit: { type: "integer" } },
      required: ["path"],
    },
  });
  let sent = 0;

  const run = {
    text,
    tool,
    now: start,
    entries: [],
    chat: {
      model,
      tools: Array.from({ length: tools }, (_, i) => tool(`${text.word()}_${i}`)),
      system: system ? text.prose(system) : "",
      messages: [{ role: "user", text: text.prose(1500) }],
    },

    /** Appends an answer with a tool call, and its result. */
    grow(chat = run.chat) {
      const id = `call_${text.hex(16)}`;
      const call = {
        id,
        name: chat.tools[0]?.name ?? "read",
        args: { path: `src/${text.word()}.ts`, limit: text.below(99) },
      };
      chat.messages.push(
        { role: "assistant", text: text.prose(160), call },
        { role: "tool", id, text: text.code(result) },
      );
      return run;
    },

    /** Appends a plain answer and a new question. */
    talk(chat = run.chat) {
      chat.messages.push(
        { role: "assistant", text: text.prose(result / 2) },
        { role: "user", text: text.prose(result / 2) },
      );
      return run;
    },

    /**
     * Sends the conversation. `marks` chooses breakpoints, as counts of leading units; `scope` names
     * the provider's cache; `extra` adds body fields; `spell` writes the JSON; `seen` is the
     * conversation as it reaches the cache, after a gateway or template.
     */
    send({
      chat = run.chat,
      seen = chat,
      pause = 10_000,
      marks,
      scope = "",
      extra,
      long,
      spell = JSON.stringify,
      usage,
      ...rest
    } = {}) {
      run.now += pause;
      const units = unitsOf(chat);
      const head = chat.tools.length + (chat.system ? 1 : 0);
      const marked = (marks?.(units.length, head) ?? [chat.tools.length, head, units.length]).filter(Boolean);
      let unit = 0;
      const body = api.body(chat, () => marked.includes(++unit), long && { ttl: "1h" });
      const answer = text.prose(200);
      const served = serve({
        units: unitsOf(seen),
        scope: chat.model + scope,
        marks: marked,
        at: run.now,
        answerAt: run.now + (rest.wait ?? 600),
        long,
      });
      const response = api.response({
        id: `answer_${seed}_${++sent}`,
        model: chat.model,
        answer,
        stream,
        long,
        usage: { ...served, output: 60, ...usage?.(served) },
      });
      run.entries.push(
        entryOf({ url: api.url(chat, stream), body: spell({ ...body, ...extra }), response, at: run.now, ...rest }),
      );
      return run;
    },

    turn: (options = {}) => (sent ? run.grow() : run).send(options),

    turns(count, options = {}) {
      for (let i = 0; i < count; i++) run.turn(options);
      return run;
    },

    har: () => harOf(run.entries),
    report: (options = {}) => reportOf(run.entries, options),
  };
  return run;
}

import { EventStreamCodec } from "@smithy/eventstream-codec";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { answerOf } from "../../src/core/read/answer.ts";
import { FORMATS } from "../../src/core/read/formats/formats.ts";
import { holds } from "../support/properties.ts";
import { APIS, analysisOf, entryOf, exchangesOf, reportOf, START } from "../support/scenario.ts";

const ANSWER = "It is 缓存 🙂, and that is the whole answer.";
const HALVES = [ANSWER.slice(0, 8), ANSWER.slice(8)];
const USAGE = { uncached: 30, write: 0, read: 2048, output: 17 };
const CHAT = {
  tools: [{ name: "look", description: "Looks.", schema: { type: "object" } }],
  system: "Be brief.",
  messages: [{ role: "user", text: "Why?" }],
};

const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const ndjson = (...lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");
const eventsIn = (stream) => [...stream.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));

function awsStream(events) {
  const codec = new EventStreamCodec(String, (text) => Buffer.from(text));
  const frame = ([name, data]) =>
    codec.encode({
      headers: { ":event-type": { type: "string", value: name } },
      body: Buffer.from(JSON.stringify(data)),
    });
  return Buffer.concat(events.map(frame)).toString("base64");
}

function sample(name, stream, changes = {}) {
  const { api, model, url, body, response } = APIS[name];
  const chat = { ...CHAT, model };
  return {
    api,
    model,
    url: url(chat, stream),
    body: body(chat, () => false),
    response: response({ id: "r", model, answer: ANSWER, usage: USAGE, stream }),
    ...changes,
  };
}

const claudeInUrl = { ...sample("anthropic").body, model: undefined, anthropic_version: "v" };
const ollama = { api: "ollama-chat", model: "qwen3:4b", url: "http://localhost:11434/api/chat" };
const ollamaEnd = {
  model: "qwen3:4b",
  done: true,
  prompt_eval_count: 2078,
  prompt_eval_cached_count: 2048,
  eval_count: 17,
};
const interaction = {
  api: "gemini-interactions",
  model: "gemini-3-flash-preview",
  url: "https://generativelanguage.googleapis.com/v1beta/interactions",
  body: {
    model: "gemini-3-flash-preview",
    input: "Why?",
    system_instruction: "Be brief.",
    tools: [{ type: "function", name: "look" }],
  },
};
const interactionUsage = {
  total_input_tokens: 2078,
  total_cached_tokens: 2048,
  total_output_tokens: 10,
  total_thought_tokens: 7,
};

const cohereUsage = { tokens: { input_tokens: 2078, output_tokens: 17 }, cached_tokens: 2048 };

const SAMPLES = {
  ...Object.fromEntries(
    Object.keys(APIS).flatMap((name) => [
      [name, sample(name, false)],
      [`${name}, streamed`, sample(name, true)],
    ]),
  ),
  "a same-origin proxy": sample("anthropic", true, { url: "http://localhost:3000/proxy2" }),
  "Chat on a path that Ollama uses too": sample("chat", true, { url: "http://localhost:3000/api/chat" }),
  "a bare Claude request behind a proxy": sample("anthropic", true, {
    url: "http://localhost:3000/api/chat",
    body: { model: "claude-sonnet-4-6", max_tokens: 9, messages: [{ role: "user", content: "Why?" }] },
    sections: ["messages"],
  }),
  "Responses behind a proxy": sample("responses", true, { url: "http://localhost:3000/llm" }),
  Foundry: sample("anthropic", false, { url: "https://x.services.ai.azure.com/anthropic/v1/messages" }),
  Vertex: sample("anthropic", true, {
    url: "https://aiplatform.googleapis.com/v1/projects/p/locations/global/publishers/anthropic/models/claude-sonnet-4-6:streamRawPredict",
    body: claudeInUrl,
  }),
  "Bedrock invoke": sample("anthropic", true, {
    model: "us.anthropic.claude-sonnet-4-6-v1:0",
    url: "https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-6-v1%3A0/invoke-with-response-stream",
    body: claudeInUrl,
    response: awsStream(
      eventsIn(sample("anthropic", true).response).map((event) => [
        "chunk",
        { bytes: Buffer.from(JSON.stringify(event)).toString("base64") },
      ]),
    ),
  }),
  "converse, streamed": sample("converse", true, {
    response: awsStream([
      ["messageStart", { role: "assistant" }],
      ...HALVES.map((text) => ["contentBlockDelta", { delta: { text } }]),
      ["metadata", { usage: { inputTokens: 30, cacheReadInputTokens: 2048, outputTokens: 17 } }],
    ]),
  }),
  Azure: sample("chat", true, {
    model: "prod",
    url: "https://x.openai.azure.com/openai/deployments/prod/chat/completions?api-version=1",
    body: { ...sample("chat").body, model: undefined },
  }),
  "Gemini as a JSON array": sample("gemini", true, {
    response: JSON.stringify(eventsIn(sample("gemini", true).response)),
  }),
  Interactions: {
    ...interaction,
    response: {
      object: "interaction",
      steps: [{ type: "model_output", content: [{ type: "text", text: ANSWER }] }],
      usage: interactionUsage,
    },
  },
  "Interactions, streamed": {
    ...interaction,
    response: sse(
      { event_type: "interaction.created", interaction: { id: "i" } },
      ...HALVES.map((text) => ({
        event_type: "step.delta",
        delta: { type: "text", text },
        metadata: { total_usage: { total_input_tokens: 2078 } },
      })),
      { event_type: "interaction.completed", interaction: { id: "i", usage: interactionUsage } },
    ),
  },
  Ollama: {
    ...ollama,
    body: { ...sample("chat").body, model: "qwen3:4b" },
    response: ndjson(...HALVES.map((content) => ({ model: "qwen3:4b", done: false, message: { content } })), ollamaEnd),
  },
  "Ollama generate": {
    ...ollama,
    api: "ollama-generate",
    url: "http://localhost:11434/api/generate",
    body: { model: "qwen3:4b", prompt: "Why?", system: "Be brief." },
    response: { ...ollamaEnd, response: ANSWER },
    sections: ["system", "messages"],
  },
  "a Chat request answered by Claude": sample("chat", true, {
    url: "http://localhost:8000/api/generate-reply",
    response: sample("anthropic", true).response,
    partial: true,
  }),
  LobeChat: sample("chat", true, {
    url: "http://localhost:3210/webapi/chat/openai",
    response: [
      ...HALVES.map((text) => `id: c\nevent: text\n${sse(text)}`),
      `id: c\nevent: usage\n${sse({ inputCacheMissTokens: 30, inputCachedTokens: 2048, totalInputTokens: 2078, totalOutputTokens: 17 })}`,
    ].join(""),
    partial: true,
  }),
  "AG-UI": {
    api: "ag-ui",
    model: null,
    url: "http://localhost:3000/api/chat",
    body: { threadId: "t", runId: "r", messages: [{ id: "m", role: "user", content: "Why?" }] },
    response: sse({ type: "RUN_STARTED" }, ...HALVES.map((delta) => ({ type: "TEXT_MESSAGE_CONTENT", delta })), {
      type: "RUN_FINISHED",
      usage: [{ inputTokens: 2078, cachedInputTokens: 2048, outputTokens: 17 }],
    }),
    sections: ["messages"],
    partial: true,
  },
  "Cohere 1": {
    api: "cohere-chat",
    model: "command-r",
    url: "https://api.cohere.com/v1/chat",
    body: { model: "command-r", preamble: "Be brief.", chat_history: [], message: "Why?" },
    response: { text: ANSWER, meta: cohereUsage },
    sections: ["system", "messages"],
  },
  "Cohere 2, streamed": {
    api: "cohere-chat",
    model: "command-r",
    url: "https://api.cohere.com/v2/chat",
    body: { ...sample("chat").body, model: "command-r" },
    response: sse(
      { type: "message-start", id: "r" },
      ...HALVES.map((text) => ({ type: "content-delta", delta: { message: { content: { text } } } })),
      { type: "message-end", delta: { usage: cohereUsage } },
    ),
  },
  "llama.cpp's raw completion": {
    api: "text-completion",
    model: null,
    url: "http://localhost:8080/completion",
    body: { prompt: "Why?", n_predict: 20 },
    response: sse(...HALVES.map((content) => ({ content, stop: false })), {
      content: "",
      stop: true,
      timings: { cache_n: 2048, prompt_n: 30, predicted_n: 17 },
    }),
    sections: ["messages"],
  },
  useChat: {
    api: "ai-sdk-chat",
    model: null,
    url: "http://localhost:3000/api/chat",
    body: {
      id: "c",
      trigger: "submit-message",
      messages: [{ id: "m", role: "user", parts: [{ type: "text", text: "Why?" }] }],
    },
    response: sse({ type: "start" }, ...HALVES.map((delta) => ({ type: "text-delta", delta })), {
      type: "finish",
      messageMetadata: {
        totalUsage: { inputTokens: 2078, outputTokens: 17, inputTokenDetails: { cacheReadTokens: 2048 } },
      },
    }),
    sections: ["messages"],
    partial: true,
  },
};

describe("the contract of every format", () => {
  test("has a sample for each", () => {
    expect(new Set(Object.values(SAMPLES).map(({ api }) => api))).toEqual(new Set(FORMATS.map(({ api }) => api)));
  });

  test.each(Object.entries(SAMPLES))(
    "%s",
    (_name, { api, model, sections = ["tools", "system", "messages"], partial, ...call }) => {
      const entry = entryOf(call);
      // Content types are often missing or wrong.
      entry.response.headers = [];
      entry.response.content.mimeType = "x-unknown";
      const analysis = analysisOf([entry]);
      expect(analysis.report().requests).toMatchObject([
        { api, model, usage: USAGE, verdict: "first", caveats: partial ? ["partial"] : [] },
      ]);
      expect(analysis.blocks("0").map(({ section }) => section)).toEqual(sections);
      expect(analysis.blocks("0").at(-1).text).toBe("Why?");
      expect(answerOf(exchangesOf([entry])[0])).toBe(ANSWER);
    },
  );

  test("a stream gives the same result however its lines end and its answer is split", () =>
    holds(
      fc.property(
        fc.constantFrom("anthropic", "chat", "responses", "gemini"),
        fc.string({ unit: "grapheme", minLength: 1, maxLength: 200 }),
        fc.constantFrom("\n", "\r\n", "\r"),
        fc.nat(2),
        (name, said, lineEnd, dropped) => {
          const answer = `>${said}<`;
          const stream = APIS[name].response({ id: "r", model: "m", answer, usage: USAGE, stream: true });
          const entry = entryOf({
            ...sample(name, true),
            response: `: ping\n\n${stream.slice(0, stream.length - dropped)}`.replaceAll("\n", lineEnd),
          });
          expect(reportOf([entry]).requests[0]).toMatchObject({ usage: USAGE, caveats: [] });
          expect(answerOf(exchangesOf([entry])[0])).toBe(answer);
        },
      ),
    ));
});

const chatWith = (rest, options = {}) =>
  entryOf({ ...sample("chat"), response: { choices: [{ message: { content: "Hi" } }], ...rest }, ...options });
const row = (entry) => reportOf([entry]).requests[0];

describe("Chat dialects", () => {
  const base = { prompt_tokens: 3000, completion_tokens: 10 };
  test.each([
    ["Kimi", { usage: { ...base, cached_tokens: 2000 } }, [1000, 0, 2000, 10]],
    [
      "Kimi's stream",
      { choices: [{ delta: {}, finish_reason: "stop", usage: { ...base, cached_tokens: 2000 } }] },
      [1000, 0, 2000, 10],
    ],
    [
      "DeepSeek",
      { usage: { ...base, prompt_cache_hit_tokens: 2000, prompt_cache_miss_tokens: 1000 } },
      [1000, 0, 2000, 10],
    ],
    ["Mistral", { usage: { ...base, num_cached_tokens: 2000 } }, [1000, 0, 2000, 10]],
    ["Groq", { x_groq: { usage: { ...base, prompt_tokens_details: { cached_tokens: 2000 } } } }, [1000, 0, 2000, 10]],
    [
      "Qwen",
      { usage: { ...base, prompt_tokens_details: { cached_tokens: 2000, cache_creation_input_tokens: 900 } } },
      [100, 900, 2000, 10],
    ],
    [
      "GPT-5.6",
      { usage: { ...base, prompt_tokens_details: { cached_tokens: 2000, cache_write_tokens: 900 } } },
      [100, 900, 2000, 10],
    ],
    [
      "LiteLLM",
      {
        usage: {
          ...base,
          cache_read_input_tokens: 2000,
          cache_creation_input_tokens: 900,
          prompt_tokens_details: { cached_tokens: 2000 },
        },
      },
      [100, 900, 2000, 10],
    ],
    [
      "xAI",
      { usage: { ...base, total_tokens: 3015, completion_tokens_details: { reasoning_tokens: 5 } } },
      [3000, 0, 0, 15],
    ],
    [
      "OpenAI's reasoning",
      { usage: { ...base, total_tokens: 3010, completion_tokens_details: { reasoning_tokens: 5 } } },
      [3000, 0, 0, 10],
    ],
    ["llama.cpp", { timings: { cache_n: 2000, prompt_n: 1000, predicted_n: 10 } }, [1000, 0, 2000, 10]],
  ])("%s", (_name, response, counts) => {
    expect(Object.values(row(chatWith(response)).usage)).toEqual(counts);
  });

  test("running totals are not summed", () => {
    const chunk = (completion_tokens) => ({
      choices: [{ delta: {}, finish_reason: "stop" }],
      usage: { ...base, completion_tokens },
    });
    expect(row(entryOf({ ...sample("chat"), response: sse(chunk(1), chunk(2), chunk(3)) })).usage.output).toBe(3);
  });

  test("impossible counts are flagged and never negative", () => {
    const request = row(
      chatWith({ usage: { ...base, prompt_tokens_details: { cached_tokens: 2900, cache_write_tokens: 2900 } } }),
    );
    expect(request).toMatchObject({
      usage: { uncached: 0 },
      lostTokens: null,
      caveats: ["inconsistent"],
      cost: { savedUsd: null },
    });
  });

  test("an absent cache count is unknown, until the same host and model report one", () => {
    const silent = chatWith({ usage: base });
    expect(reportOf([silent])).toMatchObject({
      totals: { hitRate: null, lostTokens: null },
      requests: [{ verdict: "unknown" }],
    });
    const later = chatWith(
      { usage: { ...base, prompt_tokens_details: { cached_tokens: 2944 } } },
      { at: START + 5000 },
    );
    expect(reportOf([silent, later]).requests.map(({ verdict }) => verdict)).toEqual(["first", "hit"]);
  });

  test("a stream without usage is unknown, not zero", () => {
    const { totals, requests } = reportOf([
      entryOf({ ...sample("chat"), response: sse({ choices: [{ delta: {}, finish_reason: "stop" }] }) }),
    ]);
    expect(requests[0]).toMatchObject({ usage: null, verdict: "unknown", cost: null, caveats: ["no-usage"] });
    expect(totals).toMatchObject({ read: null, costUsd: null, unpriced: 1 });
  });
});

test("a partial view without usage gets no advice that is meant for a provider's response", () => {
  const response = sse({ type: "start-step" }, { type: "start-step" }, { type: "finish" });
  expect(row(entryOf({ ...SAMPLES.useChat, response })).caveats).toEqual(["partial"]);
});

test("an error in a stream that began well is a failure", () => {
  const response = sse({ type: "error", error: { type: "overloaded_error", message: "Overloaded" } });
  expect(row(entryOf({ ...sample("anthropic"), response })).verdict).toBe("failed");
});

test("the provider's own diagnosis and the input that counts against rate limits are given", () => {
  const response = {
    ...JSON.parse(sample("anthropic").response),
    diagnostics: { cache_miss_reason: { type: "tools_changed" } },
  };
  expect(row(entryOf({ ...sample("anthropic"), response }))).toMatchObject({
    providerDiagnosis: "tools_changed",
    rateLimitInput: 30,
  });
  expect(row(entryOf(sample("chat"))).rateLimitInput).toBe(2078);
  expect(row(entryOf(sample("gemini"))).rateLimitInput).toBeNull();
});

test("time to first token is that of the first event with content", () => {
  const entry = entryOf(sample("anthropic", true));
  entry._eventSourceMessages = eventsIn(entry.response.content.text).map((event, i) => ({
    time: START / 1000 + 0.1 * (i + 1),
    eventName: event.type,
    data: JSON.stringify(event),
  }));
  entry.response.content.text = undefined;
  expect(row(entry)).toMatchObject({ firstTokenMs: 300, usage: USAGE });
  expect(row(entryOf(sample("anthropic", true))).firstTokenMs).toBeNull();
});

test("Responses over a WebSocket are told apart by stream", () => {
  const { body, response } = sample("responses", true);
  const frames = (stream_id) => [
    { type: "send", data: JSON.stringify({ type: "response.create", stream_id, ...body }) },
    ...eventsIn(response).map((event) => ({ type: "receive", data: JSON.stringify({ ...event, stream_id }) })),
  ];
  const interleaved = frames("a").flatMap((frame, i) => [frame, frames("b")[i]]);
  const socket = {
    startedDateTime: new Date(START).toISOString(),
    request: { method: "GET", url: "wss://api.openai.com/v1/responses" },
    response: { status: 101 },
    _webSocketMessages: interleaved.map((frame, i) => ({ ...frame, time: START / 1000 + i })),
  };
  expect(reportOf([socket]).requests).toMatchObject(
    ["0.0", "0.1"].map((id) => ({ id, entry: 0, api: "openai-responses", usage: USAGE, cost: { source: "list" } })),
  );
});

test.each([
  ["token counting", "https://api.anthropic.com/v1/messages/count_tokens", sample("anthropic").body],
  [
    "Gemini's token counting",
    "https://generativelanguage.googleapis.com/v1beta/models/m:countTokens",
    sample("gemini").body,
  ],
  ["embeddings", "https://api.openai.com/v1/embeddings", { model: "m", input: "Why?" }],
  ["speech", "https://example.com/tts", { model: "m", input: "Why?", voice: "v", instructions: "Softly." }],
  ["a text message", "https://sms.example.com/v1/messages", { to: "555", text: "Hi" }],
  [
    "GraphQL",
    "https://example.com/graphql",
    { query: "mutation", variables: { input: { messages: [{ role: "user" }] } } },
  ],
])("%s is not inference", (_name, url, body) => {
  expect(exchangesOf([entryOf({ url, body, response: {} })])).toEqual([]);
});

test.each([
  ["not valid JSON", '{"model":"m","messages":[{"role":"user","content":nope}]}'],
  ["not valid JSON", '{"model":"m" "messages":[]}'],
  ["may be compressed", "\u001f\u008b\u0008"],
  ["200 levels", `{"model":"m","messages":[${"[".repeat(100_000)}`],
  ["no prompt in a format", '{"model":"m","chat_id":"1","user_message":{}}'],
  ["was not captured", ""],
])("a call that cannot be read is counted, with the reason: %s", (reason, body) => {
  const report = reportOf([entryOf({ url: APIS.chat.url(), body, response: {} })]);
  expect(report.requests).toEqual([]);
  expect(report.unreadable[0].reason).toContain(reason);
});

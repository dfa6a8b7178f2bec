import { expect, test } from "vitest";
import { analyze } from "../../src/index.ts";
import { START, scenario } from "../support/scenario.ts";
import { anyValue, genAi, jsonLines, keyValues, span, traces } from "./formats.ts";
import { read } from "./support.ts";

const USAGE = { uncached: 5000, write: 200, read: 3000, output: 7 };
const attributesFor = (api) => genAi(scenario(api).chat, USAGE);
const bytes = (...exports) => Buffer.from(jsonLines(exports));
const rowsOf = async (...exports) => (await analyze(bytes(...exports))).requests;

const CALL = { "gen_ai.system": "openai", "gen_ai.request.model": "gpt-4.1", "gen_ai.usage.input_tokens": 9 };
const text = (content) => [{ type: "text", content }];
const MESSAGES = [
  { role: "system", parts: text("Be brief.") },
  { role: "user", parts: text("Hello") },
];
const logs = (...records) => {
  const { traceId, spanId } = span(1, START, {});
  return { resourceLogs: [{ scopeLogs: [{ logRecords: records.map((record) => ({ traceId, spanId, ...record })) }] }] };
};
const said = (role, body) => ({
  attributes: keyValues({ "event.name": `gen_ai.${role}.message` }),
  body: anyValue(body),
});
const details = { name: "details", attributes: keyValues({ "gen_ai.input.messages": MESSAGES }) };

test.each([
  ["structured attributes", [traces([span(1, START, { ...CALL, "gen_ai.input.messages": MESSAGES })])]],
  ["a span's event", [traces([span(1, START, CALL, { events: [details] })])]],
  [
    "a log record before the span",
    [logs(details), traces([span(1, START, { ...CALL, "gen_ai.system_instructions": "Be brief." })])],
  ],
  [
    "a log record for each message",
    [
      traces([span(1, START, CALL)]),
      logs(said("system", { content: "Be brief." }), said("user", { content: "Hello" })),
    ],
  ],
  [
    "the JSON text of one message",
    [
      traces([
        span(1, START, { ...CALL, "gen_ai.input.messages": [{ role: "user", parts: text(JSON.stringify(MESSAGES)) }] }),
      ]),
    ],
  ],
  [
    "numbered attributes",
    [
      traces([
        span(1, START, {
          ...CALL,
          "gen_ai.prompt.1.role": "user",
          "gen_ai.prompt.1.content": "Hello",
          "gen_ai.prompt.0.role": "system",
          "gen_ai.prompt.0.content": "Be brief.",
        }),
      ]),
    ],
  ],
])("messages are found in %s, in one file or in several", async (_, exports) => {
  const { exchanges, notices } = await read(bytes(...exports));
  expect([exchanges.map(({ body }) => JSON.parse(body).messages), notices]).toEqual([
    [
      [
        { role: "system", content: [{ type: "text", text: "Be brief." }] },
        { role: "user", content: [{ type: "text", text: "Hello" }] },
      ],
    ],
    [],
  ]);
  expect(await analyze(exports.map((one) => bytes(one)))).toMatchObject({
    requests: [{ model: "gpt-4.1" }],
    notices: [],
  });
});

test("a call counts once, though an agent's span, an SDK's own and a repeated export all hold it", async () => {
  const attributes = { ...attributesFor("chat"), "gen_ai.response.id": "chatcmpl-1" };
  const agent = span(3, START, { ...attributes, "gen_ai.operation.name": "invoke_agent" });
  const spans = [span(1, START, attributes), span(2, START, attributes), agent];
  expect(await rowsOf(traces(spans), traces(spans))).toHaveLength(1);
});

test("an input count that leaves out cached tokens is known by its scope, or by being too small", async () => {
  const exclusive = (id, uncached) =>
    span(id, START + id, { ...attributesFor("anthropic"), "gen_ai.usage.input_tokens": uncached });
  expect(await rowsOf(traces([exclusive(1, 5000)], "@traceloop/instrumentation-anthropic"))).toMatchObject([
    { usage: USAGE },
  ]);
  expect(await rowsOf(traces([exclusive(1, 3), exclusive(2, 5000)]))).toMatchObject([
    { usage: { uncached: 3 } },
    { usage: USAGE },
  ]);
});

test.each(["anthropic", "chat", "gemini"])(
  "on %s, a cache count that no span has is unknown, not zero",
  async (api) => {
    const absent = {
      "gen_ai.usage.cache_read.input_tokens": undefined,
      "gen_ai.usage.cache_write.input_tokens": undefined,
    };
    const spans = [1, 2].map((id) => span(id, START + id * 9000, { ...attributesFor(api), ...absent }));
    expect((await rowsOf(traces(spans))).map(({ verdict }) => verdict)).toEqual(["unknown", "unknown"]);
    const reporting = span(3, START + 30_000, attributesFor(api));
    expect((await rowsOf(traces([...spans, reporting])))[1].verdict).toBe("miss");
  },
);

test("a span that failed is a failed call, and spans without whole messages give one notice", async () => {
  const messages = JSON.stringify(MESSAGES);
  const failed = { ...CALL, "gen_ai.usage.input_tokens": undefined, "gen_ai.input.messages": messages };
  const spans = [
    span(1, START, failed, { status: { code: 2, message: "429 Slow down" } }),
    span(2, START, { ...CALL, "gen_ai.input.messages": messages.slice(0, 50) }),
    span(3, START, CALL),
  ];
  expect(await analyze(bytes(traces(spans)))).toMatchObject({
    requests: [{ verdict: "failed", status: 429 }],
    notices: [expect.stringMatching(/cut short.*holds no prompt/)],
  });
});

test.each([
  ["content capture off", [traces([span(1, START, CALL)]), logs(said("user", {}), said("tool", { id: "call_1" }))]],
  ["no GenAI span", [traces([span(1, START, { "gen_ai.operation.name": undefined, "http.route": "/" })])]],
])("traces with %s are refused, with how to log the prompts", async (_, exports) => {
  await expect(rowsOf(...exports)).rejects.toThrow(/hold no prompts.*CAPTURE_MESSAGE_CONTENT/);
});

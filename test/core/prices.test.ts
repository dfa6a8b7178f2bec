import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { PRICES_SOURCE } from "../../src/core/providers/prices/rates.ts";
import { APIS, entryOf, reportOf, START } from "../support/scenario.ts";

const messages = [{ role: "user", content: "Hi" }];
const priced = (call, options) => reportOf([entryOf(call)], options).requests[0].cost;
/** Tokens and dollars per million, by turns. */
const dollars = (...pairs) => pairs.reduce((sum, tokens, i) => (i % 2 ? sum : sum + (tokens * pairs[i + 1]) / 1e6), 0);

const claude = (model, usage, url = APIS.anthropic.url()) => ({
  url,
  body: { model, max_tokens: 9, messages },
  response: {
    type: "message",
    model,
    content: [],
    usage: {
      input_tokens: 100,
      cache_read_input_tokens: 0,
      cache_creation_input_tokens: 0,
      output_tokens: 50,
      ...usage,
    },
  },
});
const chat = (url, model, usage, { body, response, ...rest } = {}) => ({
  url,
  body: { model, messages, ...body },
  response: { model, choices: [{ message: {} }], usage: { completion_tokens: 50, ...usage }, ...response },
  ...rest,
});
const cached = (prompt_tokens, cached_tokens, cache_write_tokens) => ({
  prompt_tokens,
  prompt_tokens_details: { cached_tokens, cache_write_tokens },
});
const gemini = (model, promptTokenCount, cachedContentTokenCount, at) => ({
  at,
  url: APIS.gemini.url({ model }),
  body: { contents: [{ parts: [{ text: "Hi" }] }] },
  response: {
    candidates: [{ finishReason: "STOP" }],
    usageMetadata: { promptTokenCount, cachedContentTokenCount, candidatesTokenCount: 20, thoughtsTokenCount: 30 },
  },
});
const OPENAI = APIS.chat.url();
const OPENROUTER = "https://openrouter.ai/api/v1/chat/completions";
const writes = {
  cache_read_input_tokens: 10_000,
  cache_creation_input_tokens: 3000,
  cache_creation: { ephemeral_5m_input_tokens: 1000, ephemeral_1h_input_tokens: 2000 },
};

test.each([
  [
    "5-minute and 1-hour writes",
    claude("claude-sonnet-4-6", writes),
    dollars(100, 3, 10_000, 0.3, 1000, 3.75, 2000, 6, 50, 15),
  ],
  ["reads at 0.05×", claude("claude-opus-5-5", writes), dollars(100, 4, 10_000, 0.2, 1000, 5, 2000, 8, 50, 20)],
  [
    "a model newer than the price data",
    claude("claude-fable-5-2", writes),
    dollars(100, 8, 10_000, 0.2, 1000, 10, 2000, 16, 50, 40),
  ],
  [
    "Claude at its long-context threshold",
    claude("claude-sonnet-4-5", { cache_read_input_tokens: 199_900 }),
    dollars(100, 3, 199_900, 0.3, 50, 15),
  ],
  [
    "Claude past it",
    claude("claude-sonnet-4-5", { cache_read_input_tokens: 199_901 }),
    dollars(100, 6, 199_901, 0.6, 50, 22.5),
  ],
  ["US-only inference", claude("claude-sonnet-4-6", { inference_geo: "us" }), dollars(100, 3.3, 50, 16.5)],
  [
    "fast mode",
    claude("claude-opus-5-5", { speed: "fast", cache_read_input_tokens: 1000 }),
    dollars(100, 8, 1000, 0.4, 50, 40),
  ],
  [
    "web searches",
    claude("claude-sonnet-4-6", { server_tool_use: { web_search_requests: 2 } }),
    dollars(100, 3, 50, 15) + 0.02,
  ],
  [
    "Claude through a proxy",
    claude("claude-sonnet-4-6", {}, "http://localhost:3000/api/anthropic/v1/messages"),
    dollars(100, 3, 50, 15),
  ],
  [
    "compaction and advisor passes",
    claude("claude-sonnet-4-6", {
      iterations: [
        { type: "compaction", input_tokens: 9000, output_tokens: 700 },
        { type: "advisor_message", model: "claude-opus-4-8", input_tokens: 2000, output_tokens: 10 },
        { type: "message", input_tokens: 100, output_tokens: 50 },
      ],
    }),
    dollars(9100, 3, 750, 15, 2000, 5, 10, 25),
  ],
  [
    "free writes and half-price reads",
    chat(OPENAI, "gpt-4o", cached(3000, 2048)),
    dollars(952, 2.5, 2048, 1.25, 50, 10),
  ],
  ["GPT past 272K", chat(OPENAI, "gpt-5.4", cached(300_000, 200_000)), dollars(100_000, 5, 200_000, 0.5, 50, 22.5)],
  [
    "the flex tier",
    chat(OPENAI, "gpt-5.4", cached(3000, 2048), { response: { service_tier: "flex" } }),
    dollars(952, 1.25, 2048, 0.13, 50, 7.5),
  ],
  ["paid writes", chat(OPENAI, "gpt-5.6-sol", cached(3000, 2000, 900)), dollars(100, 4, 2000, 0.4, 900, 5, 50, 20)],
  [
    "12-hour writes",
    {
      url: APIS.responses.url(),
      body: { model: "gpt-5.6-sol", input: "Hi" },
      response: {
        object: "response",
        usage: {
          input_tokens: 3000,
          output_tokens: 50,
          input_tokens_details: {
            cached_tokens: 0,
            cache_write_tokens: 2900,
            cache_write_tokens_details: { ttl_12h_tokens: 2000 },
          },
        },
      },
    },
    dollars(100, 4, 900, 5, 2000, 10, 50, 20),
  ],
  [
    "an Azure deployment, by the model that answered",
    chat("https://x.openai.azure.com/openai/v1/chat/completions", "prod", cached(3000, 2048), {
      response: { model: "gpt-5-nano" },
    }),
    dollars(952, 0.05, 2048, 0.005, 50, 0.4),
  ],
  [
    "Kimi's 1-hour writes, from a header",
    chat("https://api.moonshot.ai/v1/chat/completions", "kimi-k3", cached(3000, 0, 2900), {
      responseHeaders: { "Msh-Usage-Cache-Write-Tokens-1h": "2000" },
    }),
    dollars(100, 3, 900, 3, 2000, 6, 50, 15),
  ],
  [
    "1-hour writes through a gateway that does not split them",
    chat(OPENROUTER, "anthropic/claude-sonnet-4.6", cached(3000, 0, 2900), {
      body: { cache_control: { type: "ephemeral", ttl: "1h" } },
    }),
    dollars(100, 3, 2900, 6, 50, 15),
  ],
  ["Gemini past 200K", gemini("gemini-2.5-pro", 250_000, 200_000), dollars(50_000, 2.5, 200_000, 0.25, 50, 15)],
  [
    "a price before it rose",
    gemini("gemini-3.8-flash", 5000, 4000, Date.parse("2026-12-30")),
    dollars(1000, 0.75, 4000, 0.075, 50, 3.75),
  ],
  [
    "a price after it rose",
    gemini("gemini-3.8-flash", 5000, 4000, Date.parse("2027-01-02")),
    dollars(1000, 1.5, 4000, 0.15, 50, 7.5),
  ],
])("%s", (_name, call, usd) => {
  expect(priced(call).usd).toBeCloseTo(usd, 9);
});

test("the saving is signed", () => {
  expect(priced(claude("claude-sonnet-4-6", writes)).savedUsd).toBeCloseTo(
    dollars(13_000, 3) - dollars(10_000, 0.3, 1000, 3.75, 2000, 6),
    9,
  );
  expect(priced(claude("claude-sonnet-4-6", { cache_creation_input_tokens: 4000 })).savedUsd).toBeCloseTo(
    -dollars(4000, 0.75),
    9,
  );
});

describe("a reported cost is preferred", () => {
  test.each([
    ["OpenRouter", chat(OPENROUTER, "openai/gpt-4o", { ...cached(3000, 0), cost: 0.5 }), 0.5],
    [
      "OpenRouter with one's own key",
      chat(OPENROUTER, "openai/gpt-4o", {
        ...cached(3000, 0),
        cost: 0.01,
        is_byok: true,
        cost_details: { upstream_inference_cost: 0.5 },
      }),
      0.51,
    ],
    [
      "xAI",
      chat("https://api.x.ai/v1/chat/completions", "grok-next", { ...cached(3000, 0), cost_in_usd_ticks: 5e9 }),
      0.5,
    ],
    [
      "LiteLLM",
      chat("http://localhost:4000/chat/completions", "house", cached(3000, 0), {
        responseHeaders: { "x-litellm-response-cost": "0.5" },
      }),
      0.5,
    ],
  ])("%s", (_name, call, usd) => {
    expect(priced(call)).toMatchObject({ usd, source: "reported" });
  });

  test("and a free call saves nothing", () => {
    expect(priced(chat(OPENROUTER, "openai/gpt-4o", { ...cached(3000, 2048), cost: 0 }))).toMatchObject({
      usd: 0,
      savedUsd: 0,
    });
  });
});

test("an unknown model is unpriced, and so is an open model on one's own machine", () => {
  const local = "http://localhost:8000/v1/chat/completions";
  const calls = [
    chat(local, "deepseek-chat", cached(3000, 0)),
    chat(local, "constructor", cached(3000, 0)),
    chat(OPENAI, "gpt-4o", cached(3000, 0)),
  ];
  expect(reportOf(calls.map(entryOf)).totals).toMatchObject({ unpriced: 2, costUsd: dollars(3000, 2.5, 50, 10) });
  expect(reportOf(calls.slice(0, 2).map(entryOf)).totals).toMatchObject({
    costUsd: null,
    savedUsd: null,
    wastedUsd: null,
  });
});

test("one's own prices win", () => {
  const prices = { "claude-sonnet-4-6": { input: 1, output: 2, read: 0.5, write: 3 } };
  const cost = priced(claude("claude-sonnet-4-6", writes), { prices });
  expect(cost.source).toBe("custom");
  expect(cost.usd).toBeCloseTo(dollars(100, 1, 10_000, 0.5, 1000, 3, 2000, 4.8, 50, 2), 9);
});

test("a Gemini explicit cache is linked to its uses, and costed beside the totals", () => {
  const root = "https://generativelanguage.googleapis.com/v1beta/cachedContents";
  const created = {
    name: "cachedContents/abc",
    model: "models/gemini-2.5-flash",
    createTime: "2026-12-14T10:00:00Z",
    expireTime: "2026-12-14T11:00:00Z",
    usageMetadata: { totalTokenCount: 100_000 },
  };
  const use = (at) =>
    entryOf({
      ...gemini("gemini-2.5-flash", 100_010, 100_000, at),
      body: { cachedContent: "cachedContents/abc", contents: [{ parts: [{ text: `At ${at}?` }] }] },
    });
  const entries = [
    entryOf({ url: root, body: { contents: [] }, response: created }),
    use(START + 5000),
    use(START + 9000),
  ];
  const deletion = entryOf({ url: `${root}/abc`, body: "", response: {}, at: START + 30 * 60_000 });
  deletion.request.method = "DELETE";

  const { explicitCaches, totals, requests } = reportOf([...entries, deletion]);
  expect(explicitCaches).toMatchObject([{ entry: 0, uses: [1, 2], creationUsd: 0.03, storageUsd: 0.05 }]);
  expect(reportOf(entries).explicitCaches[0].storageUsd).toBe(0.1);
  expect(totals.costUsd).toBeCloseTo(2 * dollars(10, 0.3, 100_000, 0.03, 50, 2.5), 9);
  expect(requests[1].verdict).toBe("hit");
});

test("reports name the version of the price data that is installed", () => {
  const { name, version } = JSON.parse(readFileSync("node_modules/@pydantic/genai-prices/package.json", "utf8"));
  expect(PRICES_SOURCE).toBe(`${name} ${version}`);
});

describe("a price that the data lacks is a multiple of the usual one", () => {
  const gpt = (url, response) => chat(url, "gpt-5.4", cached(3000, 2048), { response });
  const flash = (trafficType, model = "gemini-3.8-flash") => {
    const call = gemini(model, 9000, 5000, START);
    Object.assign(call.response.usageMetadata, { trafficType });
    return call;
  };
  const bedrock = (profile) =>
    claude(
      "claude-sonnet-4-6",
      {},
      `https://bedrock-runtime.us-east-1.amazonaws.com/model/${profile}.anthropic.claude-sonnet-4-6/invoke`,
    );
  const withoutModel = ({ body: { model, ...body }, ...call }) => ({
    ...call,
    body: { ...body, anthropic_version: "bedrock-2023-05-31" },
  });

  test.each([
    ["OpenAI's Ultrafast tier", gpt(OPENAI, { service_tier: "ultrafast" }), gpt(OPENAI), 6],
    ["OpenAI's regional endpoints", gpt("https://eu.api.openai.com/v1/chat/completions"), gpt(OPENAI), 1.1],
    ["Gemini's Flex tier", flash("ON_DEMAND_FLEX"), flash(), 0.5],
    ["Bedrock's global profile", withoutModel(bedrock("global")), claude("claude-sonnet-4-6", {}), 1],
  ])("%s", (_, call, usual, multiple) => {
    expect(priced(call).usd / priced(usual).usd).toBeCloseTo(multiple, 6);
  });

  test("or is left out, where no one figure is published", () => {
    expect([priced(flash("ON_DEMAND_PRIORITY")), priced(flash(undefined, "gemini-3.8-flash-tts"))]).toEqual([
      null,
      null,
    ]);
  });
});

test("a refusal before any output is free, unless its category is billed", () => {
  const refused = (category) => {
    const call = claude("claude-opus-5-5", { output_tokens: 0 });
    return priced({ ...call, response: { ...call.response, stop_reason: "refusal", stop_details: { category } } }).usd;
  };
  expect([refused("cyber"), refused("bio") > 0]).toEqual([0, true]);
});

test("each attempt of a fallback is billed at its own model's price", () => {
  const iterations = [
    { type: "message", model: "claude-opus-5-5", input_tokens: 1000, output_tokens: 10 },
    { type: "fallback_message", model: "claude-sonnet-4-6", input_tokens: 1000, output_tokens: 50 },
  ];
  expect(priced(claude("claude-sonnet-4-6", { iterations })).usd).toBeCloseTo(
    dollars(1000, 4, 10, 20, 1000, 3, 50, 15),
    9,
  );
});

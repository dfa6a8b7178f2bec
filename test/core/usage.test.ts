import { describe, expect, test } from "vitest";
import { summaryText } from "../../src/cli/summary.ts";
import { FAULTS } from "../support/scenario/faults.ts";
import { APIS, analysisOf, column, entryOf, reportOf, START, scenario } from "../support/scenario.ts";

const messages = [{ role: "user", content: "Hi" }];
const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

describe("a session that reports no usage", () => {
  function play(change, options) {
    const run = scenario("chat");
    for (let i = 0; i < 6; i++) (i ? run.grow() : run).send({ chat: change(run.chat, i), ...options });
    return run.report();
  }
  const silent = { response: sse({ choices: [{ delta: { content: "Yes." }, finish_reason: "stop" }] }) };

  test("has estimates near the truth, which are in no total", () => {
    const [report, truth] = [silent, {}].map((options) => play((chat) => chat, options));
    expect(report.totals).toMatchObject({ read: null, uncached: null, hitRate: null, costUsd: null, misses: 0 });
    expect(report.findings).toEqual([]);
    expect(report.requests.at(-1).estimate.read / truth.requests.at(-1).usage.read).toBeCloseTo(1, 0);
    expect(report.plan.start.hitRate).toBeCloseTo(truth.totals.hitRate, 1);
    expect(column(truth, "estimate")).toEqual(Array(6).fill(undefined));
  });

  test("gets ranked findings and a plan, marked as predicted", () => {
    const report = play(FAULTS.clock, silent);
    expect(report.findings[0]).toMatchObject({ cause: "volatile-value", predicted: true, lostTokens: null });
    expect(report.findings[0].recoverableUsd).toBeGreaterThan(0);
    expect(report.plan).toMatchObject({ estimated: true, steps: [{ finding: 0 }] });
    expect(summaryText(report)).toContain("Simulated");
  });
});

test("a host's read step is learned, and a miss beyond it is still seen", () => {
  const inSteps = ({ read, uncached }) => ({ read: read - (read % 2048), uncached: uncached + (read % 2048) });
  const options = { url: "https://llm.example.com/v1/chat/completions", usage: inSteps };
  const run = scenario("chat", { model: "house-model" }).turns(14, options);
  expect(run.report()).toMatchObject({ findings: [], predictions: { right: 14 } });
  expect(run.turn({ ...options, scope: "elsewhere" }).report().totals.misses).toBe(1);
});

describe("a gateway's counts", () => {
  const claude = (...events) => ({
    url: "https://llm.example.com/v1/messages",
    body: { model: "m", max_tokens: 9, messages },
    response: sse(...events),
  });
  const start = (usage) => ({ type: "message_start", message: { type: "message", content: [], usage } });
  const delta = (usage) => ({
    type: "message_delta",
    delta: { stop_reason: "end_turn" },
    usage: { output_tokens: 5, ...usage },
  });
  const chat = (usage) => ({
    url: "https://llm.example.com/v1/chat/completions",
    body: { model: "m", messages },
    response: { choices: [{ message: {} }], usage },
  });
  const cached = { cache_read_input_tokens: 2000, cache_creation_input_tokens: 0 };

  test.each([
    ["only in message_delta", claude(start({ input_tokens: 0 }), delta({ input_tokens: 100, ...cached }))],
    ["the whole input first, and the read last", claude(start({ input_tokens: 2100 }), delta(cached))],
    ["cached_tokens in Claude's format", claude(start({ input_tokens: 2100, cached_tokens: 2000 }), delta())],
    ["Claude's usage in a Chat response", chat({ input_tokens: 100, output_tokens: 5, ...cached })],
    ["translated, without the read", chat({ prompt_tokens: 100, completion_tokens: 5, ...cached })],
    ["translated, with the read", chat({ prompt_tokens: 2100, completion_tokens: 5, ...cached })],
    [
      "written as strings",
      chat({ prompt_tokens: "2100", completion_tokens: "5", prompt_tokens_details: { cached_tokens: "2000" } }),
    ],
  ])("%s", (_, call) => {
    expect(reportOf([entryOf(call)]).requests[0]).toMatchObject({
      usage: { uncached: 100, write: 0, read: 2000, output: 5 },
      caveats: [],
    });
  });

  test("a relay's hidden prompt is named, and is no miss", () => {
    const run = scenario("chat", { tools: 0, system: 300, result: 300 });
    const hidden = run.text.prose(40_000);
    for (let i = 0; i < 4; i++)
      (i ? run.talk() : run).send({ seen: { ...run.chat, system: hidden + run.chat.system } });
    expect(run.report()).toMatchObject({ totals: { misses: 0 }, findings: [{ cause: "hidden-prompt" }] });
  });
});

test.each([
  ["dense text hides nothing", (input) => 4 * input, false],
  ["a fixed surplus is the server's own prompt", (input) => input + 9000, true],
])("in a partial view, %s", (_, counted, isHidden) => {
  const usage = ({ read, uncached }) => ({
    read: read && counted(read),
    uncached: counted(read + uncached) - (read && counted(read)),
  });
  const options = { url: "http://localhost:8000/api/generate", extra: { chat_completion_source: "custom" }, usage };
  const { entries } = scenario("chat", { tools: 0 }).send(options).talk().send(options).talk().send(options);
  expect(analysisOf(entries).blocks("2")[0].start > 0).toBe(isHidden);
});

test("a background response is one request, with the usage of its later GET, in either order", () => {
  const url = APIS.responses.url();
  const queued = { id: "resp_1", object: "response", status: "queued", output: [] };
  const usage = { uncached: 100, write: 0, read: 2048, output: 5 };
  const post = entryOf({ url, body: { model: "gpt-5.4", input: "Hi", background: true }, response: queued });
  const get = (response) => {
    const entry = entryOf({ url: `${url}/resp_1`, at: START + 9000, body: "", response });
    return { ...entry, request: { ...entry.request, method: "GET", postData: undefined } };
  };
  const done = get(APIS.responses.response({ id: "resp_1", model: "gpt-5.4", answer: "Yes.", usage }));
  for (const entries of [
    [post, get(queued), done, done],
    [done, post],
  ])
    expect(reportOf(entries).requests).toMatchObject([{ usage, startedAt: START, caveats: [] }]);
  expect(reportOf([post]).requests).toMatchObject([{ usage: null, caveats: ["stream-unfinished"] }]);
});

test("counts that sum several passes are in the tallies, and not in the hit rate", () => {
  const run = scenario("anthropic")
    .send()
    .turn({ usage: () => ({ write: 5000 }) })
    .turn();
  const { content } = run.entries[1].response;
  content.text = content.text.replace('"content":[', '"content":[{"type":"server_tool_use","name":"web_search"},');
  run.entries[1].request.postData.text = run.entries[1].request.postData.text.replace(
    '"description":"',
    '"description":"New. ',
  );
  const text = summaryText(run.report());
  expect(text).toMatch(/cache read · \S+ cache write · /);
  expect(text).toContain("1 request whose cache usage cannot be judged");
});

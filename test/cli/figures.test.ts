import { describe, expect, test } from "vitest";
import { gatesOf } from "../../src/cli/gates.ts";
import { summaryText } from "../../src/cli/summary.ts";
import { Analysis } from "../../src/core/analysis.ts";
import { renderReport } from "../../src/export/render.ts";
import { APIS, entryOf, exchangesOf, reportOf, START, scenario } from "../support/scenario.ts";

const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

function withClock(api, { turns = 4, model, ...options } = {}) {
  const run = scenario(api, { seed: 2, start: START + 3_600_000, ...(model && { model }) });
  for (let i = 0; i < turns; i++)
    run.turn({ chat: { ...run.chat, system: `Now: 10:0${i}:07\n${run.chat.system}` }, ...options });
  return run;
}

test("tokens lead when dollars cover little of the session", () => {
  const title = scenario("chat", { tools: 0, system: 100 }).send();
  const text = summaryText(
    reportOf([...withClock("chat", { turns: 5, model: "house-model" }).entries, ...title.entries]),
  );
  expect(text).toMatch(/^≈ \d+k tokens lost.* cost \(in 1 of 6 requests\)/m);
  expect(text).not.toContain("$0.00 wasted");
});

test("each figure says how much it covers, and no usage is not no price", () => {
  const run = scenario("chat")
    .turns(1)
    .turns(4, { response: sse({ choices: [{ delta: {}, finish_reason: "stop" }] }) });
  const text = summaryText(run.report());
  expect(text).toContain("hit rate (in 1 of 5 requests)");
  expect(text).toContain("leave out 4 requests with no usage");
  expect(text).not.toMatch(/no price|nothing to fix/);
});

test("a session in which every call failed says so, and why", () => {
  const report = scenario()
    .turns(3, { status: 401, response: { error: { message: "Invalid API key" } } })
    .report();
  for (const text of [summaryText(report), renderReport(report, "md"), renderReport(report, "html")])
    expect(text).toContain("3 of 3 requests failed: HTTP 401, Invalid API key.");
});

test("a price that gives only input and output keeps the listed ratios, and with no list a read has no price", () => {
  const run = withClock("anthropic");
  const { costUsd, wastedUsd } = run.report().totals;
  const { totals } = run.report({ prices: { [run.chat.model]: { input: 2.7, output: 13.5 } } });
  expect([totals.costUsd / costUsd, totals.wastedUsd / wastedUsd]).toEqual([expect.closeTo(0.9), expect.closeTo(0.9)]);

  const { requests } = scenario("chat", { model: "house" })
    .turns(2)
    .report({ prices: { house: { input: 1, output: 2 } } });
  expect(requests.map(({ cost, wastedUsd }) => [cost !== null, wastedUsd])).toEqual([
    [true, null],
    [false, null],
  ]);
});

test.each(["html", "md", "json", "csv"])("what the capture lacks is in the %s export", (format) => {
  const analysis = new Analysis();
  for (const exchange of exchangesOf(scenario().turns(2).entries)) analysis.add(exchange);
  analysis.addNotice("The file is cut off.");
  expect(renderReport(analysis.report(), format)).toContain("The file is cut off.");
});

describe("a browser call and a server call at the same time", () => {
  const count = (messages, serverMessages, url = "http://localhost:3000/api/openai/v1/chat/completions") => {
    const response = scenario("chat").send().entries[0].response.content.text;
    const call = (url, messages) => entryOf({ url, body: { model: "gpt-4.1", messages }, response });
    return reportOf([call(url, messages), { ...call(APIS.chat.url(), serverMessages), _source: "server" }]).requests
      .length;
  };
  const user = (content) => [{ role: "user", content }];

  test("are two when a short question only occurs inside other text", () => {
    expect([count(user("hi"), user("Summarise this ticket")), count(user("hi"), user("Say hi to Ada"))]).toEqual([
      2, 2,
    ]);
  });

  test("are two when both went straight to the provider", () => {
    expect(count(user("hi"), user("hi"), APIS.chat.url())).toBe(2);
  });

  test("are one when the server passes the prompt on, even with no question in it", () => {
    const system = [{ role: "system", content: "Greet the user." }];
    expect([count(user("hi"), user("Question: hi")), count(system, system)]).toEqual([1, 1]);
  });
});

describe("streams that do not end well", () => {
  test("a cut Gemini stream with no cached count is unknown", () => {
    const chunk = { candidates: [{ content: { parts: [{ text: "Hm" }] } }], usageMetadata: { promptTokenCount: 5000 } };
    const request = scenario("gemini")
      .turns(2)
      .turn({ response: sse(chunk) })
      .report().requests[2];
    expect(request).toMatchObject({ verdict: "unknown", causes: [], caveats: ["stream-unfinished"] });
  });

  test.each([
    ["anthropic", { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }],
    ["chat", { error: { message: "Overloaded" } }],
    ["responses", { type: "error", code: "server_error", message: "Overloaded" }],
    ["responses", { type: "response.failed", response: { error: { message: "Overloaded" } } }],
    ["gemini", { error: { code: 503, message: "Overloaded" } }],
  ])("an error event on %s is a failure, with its message", (api, event) => {
    const run = scenario(api, { stream: true }).turns(2);
    const { content } = run.entries[1].response;
    content.text = `${content.text.split(/\r?\n\r?\n/)[0]}\n\n${sse(event)}`;
    expect(run.report().requests[1]).toMatchObject({ verdict: "failed", error: "Overloaded" });
  });
});

describe("no gate passes blind", () => {
  const healthy = scenario().turns(12).entries;
  const failure = (entries, options) =>
    gatesOf(options)
      .flatMap((gate) => gate(reportOf(entries)) ?? [])
      .join();
  const GATES = [
    { "min-hit-rate": "0.7" },
    { "max-wasted": "0.001" },
    { "fail-on": ["any"] },
    { "fail-on": ["volatile-value"] },
  ];
  const DAMAGE = {
    "responses are missing": ({ response }) => Object.assign(response, { content: {} }),
    "calls were never answered": ({ response }) => Object.assign(response, { status: 0, content: {} }),
    "requests are missing": ({ request }) => delete request.postData,
    "requests are cut": ({ request: { postData } }) => Object.assign(postData, { text: postData.text.slice(0, 300) }),
    "requests are unreadable": ({ request: { postData } }) => Object.assign(postData, { text: `${postData.text}}` }),
  };

  test.each(Object.keys(DAMAGE))("on a faulty run whose %s", (name) => {
    const { entries } = withClock("anthropic", { turns: 8 });
    entries.forEach(DAMAGE[name]);
    for (const gate of GATES) {
      expect(failure(healthy, gate)).toBe("");
      expect(failure([...healthy, ...entries], gate)).not.toBe("");
    }
  });

  test("it says what it lacks, and one option accepts that", () => {
    const entries = [...healthy, ...withClock("anthropic", { model: "house-model" }).entries];
    expect(failure(entries, { "max-wasted": "1" })).toContain("cannot judge 4 requests with no price");
    expect(failure(entries, { "max-wasted": "1", "allow-unjudged": true })).toBe("");
    expect(failure([], { "max-wasted": "1", "allow-unjudged": true })).toContain("nothing to judge");
  });

  test("any includes a call refused for a caching field, and no other refusal", () => {
    const refused = (message) =>
      scenario()
        .turns(2)
        .turn({ status: 400, response: { error: { message } } }).entries;
    expect(failure(refused("cache_control cannot be set for empty text"), { "fail-on": ["any"] })).toContain(
      "cache-field-refused",
    );
    expect(failure(refused("max_tokens is too large"), { "fail-on": ["any"] })).toBe("");
  });
});

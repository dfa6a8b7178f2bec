import { describe, expect, test } from "vitest";
import { APIS, column, entryOf, reportOf, START, scenario } from "../support/scenario.ts";

const fork = (chat, changes = {}) => ({ ...structuredClone(chat), ...changes });

function expectHealthy(report) {
  expect(report.requests.filter(({ verdict }) => verdict === "miss")).toEqual([]);
  expect(report.findings.filter(({ kind }) => kind === "fix")).toEqual([]);
}

describe.each(Object.keys(APIS))("no false alarm on %s", (api) => {
  test("an agent that only appends, whose reads are all predicted", () => {
    const report = scenario(api).turns(12).report();
    expect(column(report, "verdict")).toEqual(["first", ...Array(11).fill("hit")]);
    expect([report.findings, report.predictions, report.totals.lostTokens]).toEqual([[], { right: 12, of: 12 }, 0]);
  });

  test("a title request, a sub-agent and a fork between the main turns", () => {
    const run = scenario(api).turns(2);
    const title = { ...run.chat, tools: [], system: "Write a title.", messages: [{ role: "user", text: "A shop." }] };
    const helper = {
      ...run.chat,
      tools: [run.tool("search")],
      system: run.text.prose(9000),
      messages: [{ role: "user", text: run.text.prose(500) }],
    };
    const branch = fork(run.chat);
    run.send({ chat: title }).send({ chat: helper }).talk(branch).send({ chat: branch }).turn();
    run.grow(helper).send({ chat: helper }).grow(branch).send({ chat: branch }).turn();
    const report = run.report();
    expect(column(report, "parent").with(5, 1)).toEqual([null, 0, null, null, 1, 1, 3, 4, 5]);
    expect(column(report, "thread").slice(0, 4)).toEqual(["A", "A", "B", "C"]);
    expectHealthy(report);
  });

  test("conversations of very different text under one system prompt", () => {
    const run = scenario(api, { system: 12_000 });
    const openings = [
      run.text.hex(20_000),
      run.text.prose(30_000),
      "缓存没有命中。".repeat(900),
      run.text.code(15_000),
      "Hi",
    ];
    for (const text of openings) run.send({ chat: fork(run.chat, { messages: [{ role: "user", text }] }) });
    const report = run.report();
    expectHealthy(report);
    expect(new Set(column(report, "thread")).size).toBe(openings.length);
  });

  test("a rewritten question and a regenerated answer are branches", () => {
    const run = scenario(api).send().talk().send().talk().send();
    run.chat.messages.at(-1).text = run.text.prose(300);
    run.send().chat.messages.splice(-2);
    const report = run.send().talk().send().report();
    expect(report.requests[3].change.branch).toBe(true);
    expect(
      report.requests.slice(3).map(({ causes }) => causes.map(({ id }) => id).filter((id) => id.startsWith("history"))),
    ).toEqual([[], [], []]);
  });

  test("a clock in a tail message after the last breakpoint", () => {
    const run = scenario(api);
    for (let i = 0; i < 4; i++) {
      const messages = [...run.grow().chat.messages, { role: "user", text: `The time is 10:0${i}:00.` }];
      run.send({ chat: { ...run.chat, messages }, marks: (all, head) => [head, all - 1] });
    }
    expectHealthy(run.report());
  });

  test("a refused call is no parent and costs nothing", () => {
    const run = scenario(api)
      .turns(2)
      .turn({ status: 429, response: { error: { message: "Slow down." } }, scope: "nowhere" })
      .send();
    const report = run.report();
    expect(column(report, "verdict")).toEqual(["first", "hit", "failed", "hit"]);
    expect([report.requests[3].parent, report.requests[2].cost, report.totals.unpriced]).toEqual([1, null, 0]);
  });

  test("the same script run twice follows its own second run", () => {
    const run = scenario(api).turns(3);
    const again = fork(run.chat);
    again.tools.reverse();
    for (const length of [1, 3, 5]) run.send({ chat: { ...again, messages: again.messages.slice(0, length) } });
    expect(column(run.report(), "parent").slice(4)).toEqual([3, 4]);
  });
});

test("a user who keeps saying the same thing is only appending", () => {
  const run = scenario("chat");
  for (let i = 0; i < 5; i++)
    run.send().chat.messages.push({ role: "assistant", text: "Done." }, { role: "user", text: "continue" });
  expect(column(run.report(), "change")).toEqual(Array(5).fill(null));
});

test("a parent is found when no block at all is repeated whole", () => {
  const run = scenario("chat", { tools: 0, system: 0 });
  const text = run.text.prose(12_000);
  for (const time of ["10:00", "10:05"])
    run.send({ chat: { ...run.chat, messages: [{ role: "user", text: `It is ${time}.\n${text}` }] } });
  expect(run.report().requests[1]).toMatchObject({ parent: 0, causes: [{ id: "volatile-value" }] });
});

test("a return to an older tool list meets that list's entry, and is not blamed", () => {
  const run = scenario("anthropic").send();
  const question = (tools) => ({
    ...run.chat,
    tools,
    messages: [{ role: "user", text: [run.chat.messages[0].text, run.text.prose(50)] }],
  });
  run.send({
    chat: question(
      run.chat.tools.with(0, { ...run.chat.tools[0], description: `${run.chat.tools[0].description} More.` }),
    ),
  });
  expect(run.send({ chat: question(run.chat.tools) }).report().requests[2].causes).toEqual([]);
});

test("a return to an older tool order loses the turn in between, and the order is blamed", () => {
  const run = scenario("chat", { seed: 8 }).send();
  for (let i = 0; i < 2; i++) {
    run.turn().chat.tools.reverse();
    run.send();
  }
  expect(run.report().requests.at(-1).causes).toMatchObject([{ id: "tools-reordered" }]);
});

test("hidden tokens after the system breakpoint are not a loss on a new question", () => {
  const run = scenario("anthropic");
  const usage = ({ write }) => ({ write: write + 320 });
  for (const text of ["What is 2 + 2?", "What is 3 + 5?"])
    run.send({ chat: { ...run.chat, messages: [{ role: "user", text }] }, usage });
  expect(column(run.report(), "verdict")).toEqual(["first", "hit"]);
});

describe("history that the provider holds", () => {
  const instructions = scenario().chat.system;
  const call = (n, body, input, read) =>
    entryOf({
      url: "https://api.openai.com/v1/responses",
      at: START + n * 5000,
      body: { model: "gpt-5.4", instructions, input: `Question ${n}`, ...body },
      response: APIS.responses.response({
        id: `resp_${n}`,
        model: "gpt-5.4",
        answer: "Yes.",
        usage: { uncached: input - read, write: 0, read, output: 500 },
      }),
    });

  test.each([
    ["previous_response_id", (n) => (n ? { previous_response_id: `resp_${n - 1}` } : {})],
    ["conversation", () => ({ conversation: { id: "conv_1" } })],
  ])("is followed by %s", (_name, link) => {
    const report = reportOf([call(0, link(0), 2000, 0), call(1, link(1), 2510, 1920), call(2, link(2), 3020, 0)]);
    expect(column(report, "parent")).toEqual([null, 0, 1]);
    expect(column(report, "change")).toEqual([null, null, null]);
    expect(column(report, "lostTokens")).toEqual([0, 0, 2510]);
  });

  test("does not carry the instructions", () => {
    const next = call(
      1,
      { previous_response_id: "resp_0", instructions: `Today is 2026-12-15. ${instructions}` },
      2510,
      0,
    );
    const [, request] = reportOf([
      call(0, { instructions: `Today is 2026-12-14. ${instructions}` }, 2000, 0),
      next,
    ]).requests;
    expect(request).toMatchObject({ causes: [{ id: "volatile-value" }], change: { pointer: "/instructions" } });
  });

  test("that was never captured makes a first request", () => {
    expect(
      reportOf([call(0, {}, 2000, 0), call(1, { previous_response_id: "resp_old" }, 9000, 0)]).requests[1].verdict,
    ).toBe("first");
  });
});

test("a browser call is not counted beside the provider call behind it, whichever arrives first", () => {
  const run = scenario("anthropic").send();
  const server = { ...run.entries[0], _source: "server" };
  const browser = (text) =>
    entryOf({
      url: "http://localhost:3000/api/chat",
      at: run.now - 20,
      body: { id: "c", messages: [{ id: "m", role: "user", parts: [{ type: "text", text }] }] },
      response: 'data: {"type":"start"}\n\ndata: {"type":"finish"}\n\n',
    });
  const relay = browser(run.chat.messages[0].text);
  for (const entries of [
    [server, relay],
    [relay, server],
  ]) {
    expect(reportOf(entries)).toMatchObject({ relayed: 1, requests: [{ source: "server" }] });
  }
  expect(reportOf([server, browser("Something else")]).requests).toHaveLength(2);
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { holds } from "../support/properties.ts";
import { FAULTS } from "../support/scenario/faults.ts";
import { APIS, causesOf, column, reportOf, START, scenario } from "../support/scenario.ts";

const user = (text) => ({ role: "user", text });
const copy = (chat, changes = {}) => ({ ...structuredClone(chat), ...changes });
const fixesIn = ({ findings }) =>
  findings.filter(({ kind }) => kind === "fix").map(({ title, agent }) => [title, agent]);
const talking = (api, options) => scenario(api, options).send().talk().send().talk().send();
const agentOf = (run, name) => ({ ...run.chat, tools: [run.tool(name)], system: run.text.code(7000) });

/** Each gives a call that an app makes about a conversation. */
const SIDE_CALLS = {
  title: ({ model, messages }) => ({
    model,
    tools: [],
    system: "Write a title for this conversation.",
    messages: messages.slice(0, 1),
  }),
  summary: (chat) => ({
    ...chat,
    tools: [],
    system: "You take notes.",
    messages: [...chat.messages, { role: "assistant", text: "Done." }, user("Summarize the conversation above.")],
  }),
  router: (chat) => ({ ...chat, tools: [], system: "Answer with the name of the team that should take this." }),
};

describe.each(["anthropic", "chat"])("on %s", (api) => {
  test("a sub-agent has its own name and a thread for each task, and the main loop goes on around it", () => {
    const run = scenario(api).turns(3);
    const helper = agentOf(run, "search");
    for (let i = 0; i < 2; i++) {
      const chat = { ...helper, messages: [user(run.text.prose(400))] };
      run.send({ chat }).grow(chat).send({ chat }).turn();
    }
    const report = run.report();
    expect(column(report, "thread").join("")).toBe("AAABBACCA");
    expect(report.agents).toMatchObject([
      { name: "main", threads: 1, requests: 5 },
      { name: "agent 1", threads: 2, requests: 4 },
    ]);
    expect(report.findings).toEqual([]);
  });

  test.each([
    ["title", "title"],
    ["summary", "summary"],
    ["router", "side call 1"],
  ])("a %s call is no turn of the conversation", (kind, name) => {
    const run = talking(api);
    const report = run
      .send({ chat: SIDE_CALLS[kind](run.chat) })
      .talk()
      .send()
      .report();
    expect(column(report, "agent")).toEqual(["main", "main", "main", name, "main"]);
    expect(report.requests[4]).toMatchObject({ parent: 2, thread: "A", verdict: "hit" });
    expect(report.findings.filter(({ agent, kind }) => kind === "fix" && agent === "main")).toEqual([]);
  });

  test("what a summary call could have shared is one finding, and the plan shares it", () => {
    const run = scenario(api).turns(6);
    const report = run.send({ chat: SIDE_CALLS.summary(run.chat) }).report();
    expect(fixesIn(report)).toEqual([["Side call shares no prefix", "summary"]]);
    expect(report.plan.costUsd).toBeLessThan(report.totals.costUsd);
  });

  test("a handoff keeps the thread, and is no fault", () => {
    const run = scenario(api).turns(5);
    run.chat = agentOf(run, "refund");
    const report = run.turns(2).report();
    expect(column(report, "thread").join("")).toBe("AAAAAAA");
    expect(column(report, "agent").slice(4)).toEqual(["main", "handoff 1", "handoff 1"]);
    expect(report.findings.filter((one) => one.explainedBy === undefined)).toMatchObject([
      { title: "Handoff to another agent", kind: "unavoidable" },
    ]);
  });

  test("a fork that goes on beside its origin has its own thread", () => {
    const run = talking(api);
    const chat = copy(run.chat);
    run.talk(chat).send({ chat }).talk().send().talk(chat).send({ chat }).talk().send();
    expect(column(run.report(), "thread").join("")).toBe("AAABABA");
  });

  test("two chats that open alike are two threads", () => {
    const run = scenario(api);
    const chats = [0, 1].map(() => copy(run.chat, { messages: [user("Hi")] }));
    for (const chat of chats) run.send({ chat }).talk(chat).send({ chat }).talk(chat).send({ chat });
    const report = run.report();
    expect([column(report, "thread").join(""), report.findings]).toEqual(["AAABBB", []]);
  });

  test("a user's edit and regenerate stay in the thread, and are no fault of the app", () => {
    const run = talking(api, { result: 12_000 }).talk().send().send();
    run.chat.messages.splice(-2);
    run.chat.messages.at(-1).text = `No: ${run.chat.messages.at(-1).text}`;
    const report = run.send().talk().send().report();
    expect(column(report, "thread").join("")).toBe("AAAAAAA");
    expect(report.requests[4].verdict).toBe("hit");
    expect(report.requests[5].causes).toMatchObject([{ title: "Message edited and sent again" }]);
    expect(fixesIn(report)).toEqual([]);
  });

  test("the latest turn is the parent, though an earlier one had the same tools", () => {
    const run = scenario(api, { result: 300 });
    const lists = [
      run.chat.tools,
      [...run.chat.tools.slice(0, 3), { ...run.tool("other"), description: run.text.code(3000) }],
    ];
    for (let i = 0; i < 6; i++) (i ? run.grow() : run).send({ chat: { ...run.chat, tools: lists[i % 2] } });
    expect(column(run.report(), "parent")).toEqual([null, 0, 1, 2, 3, 4]);
  });
});

test("two agents' system prompts are not one that varies", () => {
  const run = scenario("anthropic").turns(2);
  const { system, tools } = run.chat;
  run.send({
    chat: {
      ...run.chat,
      tools: tools.slice(0, 3),
      system: `You search.\n${system.slice(3000)}`,
      messages: [user("Find it.")],
    },
  });
  run.chat.system += "\nBe brief.";
  expect(
    run
      .turn()
      .report()
      .findings.map(({ cause }) => cause),
  ).not.toContain("static-boundary");
});

describe("the verdicts of a conversation stay as they are", () => {
  const apps = fc.record({
    faults: fc.subarray(Object.keys(FAULTS), { maxLength: 2 }),
    talks: fc.boolean(),
    turns: fc.integer({ min: 3, max: 7 }),
  });
  const apis = fc.constantFrom(...Object.keys(APIS));

  /** `between` may send other calls after each turn. */
  function play(api, { faults, talks, turns }, options, between = () => {}) {
    const run = scenario(api, options);
    const own = [];
    for (let i = 0; i < turns; i++) {
      if (i) talks ? run.talk() : run.grow();
      const chat = faults.reduce((chat, fault) => FAULTS[fault](chat, i), run.chat);
      own.push(run.send({ chat }).entries.at(-1));
      between(chat, run.now, i);
    }
    return own;
  }

  function verdictsOf(own, others = []) {
    const rows = reportOf([...own, ...others]).requests.filter(({ entry }) => entry < own.length);
    return rows.map((row) => [row.verdict, row.parent, causesOf(row), row.lostTokens]);
  }

  test("among unrelated conversations", () =>
    holds(
      fc.property(apis, fc.array(apps, { minLength: 2, maxLength: 3 }), fc.nat(999), (api, all, seed) => {
        const [own, ...others] = all.map((app, i) => play(api, app, { seed: seed * 3 + i, start: START + i * 2500 }));
        expect(verdictsOf(own, others.flat())).toEqual(verdictsOf(own));
      }),
      25,
    ));

  test("with side calls between its turns", () =>
    holds(
      fc.property(
        apis,
        apps,
        fc.array(fc.subarray(Object.keys(SIDE_CALLS)), { minLength: 7 }),
        fc.nat(999),
        (api, app, kinds, seed) => {
          const side = scenario(api, { seed: seed + 1 });
          const own = play(api, app, { seed }, (chat, now, i) => {
            side.now = now;
            for (const kind of kinds[i]) side.send({ chat: SIDE_CALLS[kind](chat), pause: 2000 });
          });
          expect(verdictsOf(own, side.entries)).toEqual(verdictsOf(own));
        },
      ),
      25,
    ));
});

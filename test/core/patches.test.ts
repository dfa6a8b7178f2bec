import { describe, expect, test } from "vitest";
import { FAULTS, faultySession } from "../support/scenario/faults.ts";
import { servedLocally } from "../support/scenario/local.ts";
import { refusalsOf } from "../support/scenario/wire.ts";
import { analysisOf, reportOf, scenario, writer } from "../support/scenario.ts";

const text = writer(7);
const system = { role: "system", content: text.prose(3000) };
const turns = Array.from({ length: 31 }, (_, i) => ({ role: i % 2 ? "assistant" : "user", content: text.prose(400) }));
/** The history at each of the user's turns. */
const histories = Array.from({ length: 16 }, (_, i) => turns.slice(0, 2 * i + 1));
const fixesIn = ({ findings }) => findings.filter(({ kind }) => kind === "fix");

/** Takes the one step of the plan, and holds it to its promise on a local server. */
function expectMended(bodies, title, answerTo) {
  const analysis = analysisOf(servedLocally(bodies, answerTo));
  const report = analysis.report();
  expect(report.plan.steps.map(({ finding }) => report.findings[finding].title)).toEqual([title]);
  const fixed = [...analysis.fixes.requests("steps")].map(({ body }) => JSON.parse(body));
  const next = reportOf(servedLocally(fixed, answerTo));
  expect(Math.abs(next.totals.uncached / report.plan.unreadTokens - 1)).toBeLessThan(0.1);
  expect(next.totals.uncached).toBeLessThan(0.75 * report.totals.uncached);
  expect(fixesIn(next)).toEqual([]);
  return { report, fixed };
}

describe("a window with no room to grow is cut deeper", () => {
  test("in messages", () => {
    const bodies = histories.map((history) => ({ messages: [system, ...history.slice(-13)] }));
    const { fixed } = expectMended(bodies, "Oldest turns dropped");
    for (const [i, body] of fixed.entries()) {
      expect(body.messages).toEqual([system, ...histories[i].slice(1 - body.messages.length)]);
      expect([body.messages[1].role, refusalsOf(body, "")]).toEqual(["user", []]);
    }
  });

  test("inside one text, where the loss is counted exactly", () => {
    const lines = (history) => history.map(({ role, content }) => `${role}: ${content}\n`).join("");
    const bodies = histories.map((history) => ({ prompt: `${system.content}\n${lines(history.slice(-13))}` }));
    const { report, fixed } = expectMended(bodies, "Oldest turns dropped");
    expect(report.requests[15].lostTokens / lines(turns.slice(-13, -2)).length).toBeCloseTo(1, 1);
    for (const [i, { prompt }] of fixed.entries()) {
      expect(prompt.startsWith(system.content) && prompt.length <= bodies[i].prompt.length).toBe(true);
      expect(bodies[i].prompt.endsWith(prompt.slice(system.content.length))).toBe(true);
    }
  });
});

describe("an answer is replayed as the model gave it", () => {
  test("its text, without its reasoning", () => {
    const answers = histories.map(() => `**Note**: ${text.prose(1500)}`);
    const shown = (message, i) =>
      i % 2 ? { ...message, content: `${answers[(i - 1) / 2].replaceAll("**", "")}!` } : message;
    const bodies = histories.slice(0, 6).map((history) => ({ messages: [system, ...history.map(shown)] }));
    const { fixed } = expectMended(bodies, "Answer replayed differently", (i) => ({
      reasoning_content: "Hm.",
      content: answers[i],
    }));
    expect(fixed[5].messages[2].content).toBe(answers[0]);
  });

  test("its arguments", () => {
    const inputs = histories.slice(0, 6).map(() => ({ path: "a.ts", content: text.code(1500) }));
    const call = (input, i) => ({
      content: null,
      tool_calls: [{ id: `c${i}`, type: "function", function: { name: "write", arguments: JSON.stringify(input) } }],
    });
    const work = inputs.map(({ path, content }, i) => [
      { role: "assistant", ...call({ content, path }, i) },
      { role: "tool", tool_call_id: `c${i}`, content: turns[i + 1].content },
    ]);
    const bodies = inputs.map((_, i) => ({ messages: [system, turns[0], ...work.slice(0, i).flat()] }));
    const { fixed } = expectMended(bodies, "Answer replayed differently", (i) => call(inputs[i], i));
    expect(fixed[5].messages[2]).toEqual({ role: "assistant", ...call(inputs[0], 0) });
  });
});

test("instructions that open a last message of retrieved text go ahead of the history", () => {
  const bodies = histories.slice(0, 8).map((history) => ({
    messages: [...history, { role: "system", content: `${system.content}\n${text.code(1000)}` }],
  }));
  const { report, fixed } = expectMended(bodies, "Fixed text at the end", (i) => turns[2 * i + 1]);
  expect(report.totals.misses).toBe(0);
  expect(fixed[7].messages[0].content).toContain(system.content);
  expect(bodies[7].messages.at(-1).content.endsWith(fixed[7].messages.at(-1).content)).toBe(true);
});

describe("a finding", () => {
  test("on breakpoints is one for all agents, with the figure of the plan's one step", () => {
    const runs = [1, 2].map((seed) => scenario("anthropic", { seed }).turns(2 + 2 * seed, { marks: () => [] }));
    const report = reportOf(runs.flatMap(({ entries }) => entries));
    expect(fixesIn(report)).toMatchObject([
      { cause: "no-breakpoint", fix: expect.stringMatching(/“main”.*“agent 1”/) },
    ]);
    expect(report.findings[0].recoverableUsd).toBeCloseTo(report.totals.costUsd - report.plan.costUsd, 8);
  });

  test("that recovers more than its misses wasted says where", () => {
    const run = scenario("anthropic")
      .send({ marks: () => [] })
      .turns(4, { marks: (all) => [all] });
    run.chat.messages.splice(0, 1, { role: "user", text: run.text.prose(900) });
    run.chat.messages.splice(1);
    const [finding] = run
      .send({ marks: (all) => [all] })
      .report()
      .findings.filter(({ cause }) => cause === "no-breakpoint");
    expect(finding.recoverableUsd).toBeGreaterThan(finding.wastedUsd);
    expect(finding.fix).toMatch(/That also saves on request 6\.$/);
  });

  test("that only comes with a change of model points at that", () => {
    const run = scenario("chat").turns(4);
    Object.assign(run.chat, { model: "gpt-4o", tools: [run.tool("other"), ...run.chat.tools] });
    const { findings } = run.turns(2).report();
    expect(findings.filter(({ explainedBy }) => explainedBy === undefined)).toMatchObject([{ cause: "model-changed" }]);
  });

  test("is not made of a first prompt that is too short, once its thread is cached", () => {
    const run = scenario("anthropic", { tools: 0, system: 300, result: 6000 }).send();
    expect(run.report().findings).toMatchObject([{ cause: "below-minimum" }]);
    expect(run.turns(3).report().findings).toEqual([]);
  });

  test("on a system message that is gone points into the messages", () => {
    const run = scenario("chat", { tools: 0 }).turns(4);
    expect(run.send({ chat: { ...run.chat, system: "" } }).report().requests[4].change.pointer).toBe("/messages");
  });

  test("on a compaction counts the call that wrote the summary", () => {
    const costOf = (asks) => {
      const run = scenario("anthropic").turns(12);
      const { messages } = run.chat;
      if (asks) run.send({ chat: { ...run.chat, tools: [], system: "Summarize this conversation." } });
      messages.splice(0, messages.length - 4, { role: "user", text: `Summary: ${run.text.prose(1500)}` });
      const report = run.turns(2).report();
      return [
        Number(/\$([\d.]+)/.exec(report.findings.find(({ cause }) => cause === "compaction-cost").what)[1]),
        report,
      ];
    };
    const [[alone], [withCall, report]] = [costOf(false), costOf(true)];
    expect(withCall).toBeGreaterThan(Math.max(alone, report.requests[12].cost.usd));
  });
});

test("a step that saves nothing yet says that it pays with the next", () => {
  const { plan } = reportOf(faultySession({ api: "chat", faults: ["shuffled tools", "clock"] }));
  const costs = [plan.start, ...plan.steps.filter(({ withNext }) => !withNext)].map(({ costUsd }) => costUsd);
  expect(plan.steps).toHaveLength(2);
  for (const [i, cost] of costs.slice(1).entries()) expect(cost).toBeLessThan(0.999 * costs[i]);
});

test("a hit's own shortfall is not counted as a saving", () => {
  const run = scenario("chat");
  const short =
    (i) =>
    ({ read, uncached }) =>
      read && i % 2 ? { read: read - 512, uncached: uncached + 512 } : {};
  for (let i = 0; i < 12; i++)
    (i ? run.grow() : run).send({ chat: FAULTS["a tool comes late"](run.chat, i), usage: short(i) });
  const analysis = analysisOf(run.entries);
  const { plan } = analysis.report();
  expect(plan.start.unreadTokens - plan.unreadTokens).toBeLessThan(analysis.report().totals.lostTokens);
});

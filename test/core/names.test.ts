import { expect, test } from "vitest";
import { FAULTS } from "../support/scenario/faults.ts";
import { column, scenario } from "../support/scenario.ts";

const NOTE = {
  role: "system",
  text: "[Author's note: keep the tone light, and the scene at the harbour, whatever else happens in it.]",
};

function play(api, change, { talks = true, ...options } = {}) {
  const run = scenario(api);
  for (let i = 0; i < 9; i++) {
    if (i) talks ? run.talk() : run.grow();
    run.send({ chat: change(run.chat, i), ...options });
  }
  return run.report();
}

const shown = ({ findings }) =>
  findings
    .filter(({ explainedBy, cause }) => explainedBy === undefined && cause !== "better-breakpoints")
    .map(({ title }) => title);

test.each([
  ["Oldest turns dropped", (chat) => ({ ...chat, messages: chat.messages.slice(-7) })],
  ["Old result pruned", FAULTS.pruning, { talks: false }],
  [
    "Injected text moved",
    (chat) => ({ ...chat, messages: chat.messages.toSpliced(Math.max(1, chat.messages.length - 4), 0, NOTE) }),
  ],
  [
    "System prompt reordered",
    (chat, i) => {
      const lines = chat.system.split("\n");
      return { ...chat, system: [...lines.slice(i, 10), ...lines.slice(0, i), ...lines.slice(10)].join("\n") };
    },
  ],
  ["Clock in system prompt", FAULTS.clock],
])("%s is one finding, under that name", (title, change, options) => {
  expect(shown(play("chat", change, options))).toEqual([title]);
});

test("tool calls that go while the words around them stay are pruning, and no window", () => {
  const run = scenario("chat").send().talk().send();
  for (let i = 0; i < 5; i++) {
    run.grow().chat.messages.at(-2).text = undefined;
    run.send().talk().send();
    run.chat.messages = run.chat.messages.filter(({ call, id }, at, all) => !(call || id) || at > all.length - 5);
  }
  expect(shown(run.report())).toEqual(["Old tool calls pruned"]);
});

test("a text that only grows is a hit where the cache needs no breakpoint, and a block to split where it does", () => {
  const growing = (chat) => ({
    ...chat,
    messages: [{ role: "user", text: chat.messages.map(({ text }) => text).join("\n") }],
  });
  const automatic = play("chat", growing);
  expect([automatic.findings, new Set(column(automatic, "change"))]).toEqual([[], new Set([null])]);
  expect(shown(play("anthropic", growing))).toEqual(["Repeated block edited"]);
});

test("a clock is named though web search makes the usage a sum of passes", () => {
  const run = scenario("anthropic");
  for (let i = 0; i < 4; i++) {
    const { content } = (i ? run.talk() : run)
      .send({ chat: FAULTS.clock(run.chat, i), usage: ({ write }) => ({ read: write }) })
      .entries.at(-1).response;
    content.text = content.text.replace('"content":[', '"content":[{"type":"server_tool_use","name":"web_search"},');
  }
  const report = run.report();
  expect(column(report, "verdict").slice(1)).toEqual(["unknown", "unknown", "unknown"]);
  expect(report.findings[0]).toMatchObject({ title: "Clock in system prompt", predicted: true });
});

test("a pattern that only restates a fix points at it", () => {
  const { findings } = play("anthropic", FAULTS.clock);
  const patterns = findings.filter(({ kind }) => kind === "pattern");
  expect(patterns.length).toBeGreaterThan(2);
  expect(new Set(patterns.map(({ explainedBy }) => findings[explainedBy].cause))).toEqual(new Set(["volatile-value"]));
});

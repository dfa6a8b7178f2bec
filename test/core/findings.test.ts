import { describe, expect, onTestFinished, test, vi } from "vitest";
import { summaryText } from "../../src/cli/summary.ts";
import { dollars, duration } from "../../src/core/common/words.ts";
import { volatileValue } from "../../src/core/explain/content/volatile-value.ts";
import { NO_PARENT, Parents } from "../../src/core/relate/parents.ts";
import { APIS, scenario } from "../support/scenario.ts";

const MINUTE = 60_000;

const finding = (report, cause) => report.findings.find((one) => one.cause === cause);
const causesOf = (report) => report.findings.map(({ cause }) => cause);
const withClock = (run) => ({ ...run.chat, system: `Now: ${new Date(run.now).toISOString()}\n${run.chat.system}` });

/** Plays `turns` turns; `options` gives each request's. */
function play(api, options, turns = 10) {
  const run = scenario(api);
  for (let turn = 0; turn < turns; turn++) run.send(options(turn ? run.grow() : run, turn));
  return run.report();
}

function expectRecovers(cause, broken, fixed) {
  const saved = broken.totals.costUsd - fixed.totals.costUsd;
  expect(finding(broken, cause).recoverableUsd / saved).toBeGreaterThan(0.9);
  expect(finding(broken, cause).recoverableUsd / saved).toBeLessThan(1.1);
}

describe("what a fix recovers is what the same session saves with that fix", () => {
  test.each(Object.keys(APIS))("a clock on %s", (api) => {
    expectRecovers(
      "volatile-value",
      play(api, (run) => ({ chat: withClock(run) })),
      play(api, () => ({})),
    );
  });

  test.each(["anthropic", "chat"])("a sliding window on %s", (api) => {
    const windowed = play(api, ({ chat }) => ({
      chat: { ...chat, messages: [chat.messages[0], ...chat.messages.slice(1).slice(-12)] },
    }));
    expectRecovers(
      "history-trimmed",
      windowed,
      play(api, () => ({})),
    );
  });

  test("missing breakpoints, net of the writes that they bring", () => {
    expectRecovers(
      "no-breakpoint",
      play("anthropic", () => ({ marks: () => [] })),
      play("anthropic", () => ({})),
    );
  });

  test("a breakpoint stuck on the system prompt", () => {
    expectRecovers(
      "breakpoint-misplaced",
      play("anthropic", () => ({ marks: (_, head) => [head] })),
      play("anthropic", () => ({})),
    );
  });

  test("a longer lifetime, net of its dearer writes", () => {
    const pauses = (long) => play("anthropic", (_, turn) => ({ pause: turn % 3 ? 10_000 : 9 * MINUTE, long }));
    expectRecovers("expired", pauses(false), pauses(true));
  });

  test("a shorter lifetime", () => {
    expectRecovers(
      "lifetime-too-long",
      play("anthropic", () => ({ long: true })),
      play("anthropic", () => ({})),
    );
  });

  test("one of two faults, alone", () => {
    const shuffled = (chat, turn) => (turn < 5 ? chat : { ...chat, tools: chat.tools.toReversed() });
    const both = play("anthropic", (run, turn) => ({ chat: shuffled(withClock(run), turn) }));
    expectRecovers(
      "volatile-value",
      both,
      play("anthropic", (run, turn) => ({ chat: shuffled(run.chat, turn) })),
    );
    expect(both.findings.slice(0, 2).map(({ cause, kind }) => [cause, kind])).toEqual([
      ["volatile-value", "fix"],
      ["tools-reordered", "fix"],
    ]);
    expect(finding(both, "tools-reordered").recoverableUsd).toBeLessThan(
      finding(both, "tools-reordered").wastedUsd / 2,
    );
  });
});

test("one early pause is not worth the longer lifetime, and is listed apart", () => {
  const report = play(
    "anthropic",
    (_, turn) => ({ pause: turn === 1 ? 9 * MINUTE : 10_000, marks: (all) => [all] }),
    30,
  );
  expect(finding(report, "expired").kind).toBe("unavoidable");
  expect(finding(report, "expired").fix).toContain("more than it saves");
});

test("faults that hide each other say so", () => {
  const report = play(
    "anthropic",
    (run) => {
      run.chat.tools.push(run.chat.tools.shift());
      return { chat: withClock(run) };
    },
    4,
  );
  expect(finding(report, "volatile-value").fix).toContain("also have: Tools reordered");
});

test("one rewritten question is nothing to fix, and promises no saving", () => {
  const run = scenario("anthropic").send().talk().send().talk().send();
  run.chat.messages.at(-1).text = run.text.prose(300);
  expect(run.send().report().findings).toMatchObject([
    { cause: "breakpoint-misplaced", kind: "unavoidable", recoverableUsd: null },
  ]);
});

test("the long lifetime is left alone where pauses need it", () => {
  expect(play("anthropic", () => ({ long: true, pause: 20 * MINUTE })).findings).toEqual([]);
});

test("a session that only ever writes shows every pattern of it", () => {
  const report = play("anthropic", (run) => ({ chat: withClock(run), marks: (all) => [all] }));
  expect(causesOf(report).sort()).toEqual([
    "better-breakpoints",
    "caching-lost-money",
    "low-hit-rate",
    "static-boundary",
    "unread-writes",
    "volatile-value",
    "write-only-run",
  ]);
  expect(report.findings[0].entries).toHaveLength(9);
});

test("the boundary is where the system prompt starts to vary", () => {
  const report = play("anthropic", ({ chat, now }) => ({
    chat: { ...chat, system: `${chat.system}\nNow: ${new Date(now).toISOString()}` },
  }));
  expect(finding(report, "static-boundary").what).toMatch(/\((99|100)%\) never changed/);
});

describe("compaction", () => {
  const compacting = (every, turns) =>
    play(
      "anthropic",
      (run, turn) => {
        const { messages } = run.chat;
        if (turn && turn % every === 0)
          messages.splice(0, messages.length - 4, { role: "user", text: `Summary: ${run.text.prose(2500)}` });
        return {};
      },
      turns,
    );

  test("once, gives the turns until it pays back", () => {
    const report = compacting(20, 25);
    expect(finding(report, "compaction-cost").title).toMatch(/^Compaction pays back in \d+ turns$/);
    expect(finding(report, "history-compacted").kind).toBe("unavoidable");
  });

  test("every few turns, costs more than it saves", () => {
    const { kind, recoverableUsd } = finding(compacting(4, 20), "compaction-cost");
    expect([kind, recoverableUsd > 0]).toEqual(["fix", true]);
  });

  test("rarely, is no fault", () => {
    expect(compacting(40, 120).findings.filter(({ kind }) => kind === "fix")).toEqual([]);
  });
});

test("groups follow real edits, and a clock makes no version", () => {
  const report = play("chat", (run, turn) => {
    if (turn === 4) run.chat.system += "\nBe terse.";
    if (turn === 7) run.chat.tools.pop();
    return { chat: withClock(run) };
  });
  expect(report.groups.map(({ system, tools, requests }) => [system, tools, requests])).toEqual([
    ["v1", "v1", 4],
    ["v2", "v1", 3],
    ["v2", "v2", 3],
  ]);
});

test("time to first token is compared once there are three hits and three misses", () => {
  const timed = (turns) => {
    const run = scenario("anthropic").turns(4);
    for (let i = 0; i < turns; i++) run.turn({ scope: `cold ${i}` });
    for (const [i, entry] of run.entries.entries()) entry._firstTokenMs = i < 4 ? 400 : 1500;
    return run.report().firstToken;
  };
  expect(timed(2)).toBeNull();
  expect(timed(3)).toEqual({ hitMs: 400, missMs: 1500, hits: 3, misses: 3 });
});

test("an exception in one cause spoils no other cause or request", () => {
  const broken = vi.spyOn(volatileValue, "find").mockImplementation(() => {
    throw new Error("planted");
  });
  onTestFinished(() => broken.mockRestore());
  const run = scenario("anthropic").turns(2);
  run.chat.tools.reverse();
  const report = run.turns(2).report({ mayFail: true });
  expect(report.errors).toEqual([{ entry: 2, message: expect.stringMatching(/^Error at findings.test.ts:\d+$/) }]);
  expect(summaryText(report)).toContain("Coldbyte itself failed 1 time");
  expect(report.requests.slice(2)).toMatchObject([
    { causes: [{ id: "tools-reordered" }], caveats: ["analysis-failed"] },
    { verdict: "hit", caveats: [] },
  ]);
});

test("an exception in one comparison spoils no other request", () => {
  const broken = vi.spyOn(Parents.prototype, "find");
  onTestFinished(() => broken.mockRestore());
  broken.mockReturnValueOnce(NO_PARENT).mockImplementationOnce(() => {
    throw new Error("planted");
  });
  expect(scenario("anthropic").turns(3).report({ mayFail: true }).requests.slice(1)).toMatchObject([
    { parent: null, lostTokens: null, caveats: ["analysis-failed"] },
    { parent: 1, verdict: "hit", caveats: [] },
  ]);
});

test("a report with full excerpts masks what is private, even where an excerpt only touches it, and can hold no prompt text at all", () => {
  const run = scenario("anthropic");
  const { system } = run.chat;
  for (const name of ["ada.byron", "ada.king"]) {
    run.chat.system = `Work in /Users/${name}/shop for ${name}@example.org, with password: hunter2hunter2. Marmalade.\n${system}`;
    run.turn();
  }
  const report = run.report({ quoting: "full" });
  expect(report.requests[1].causes).toMatchObject([{ id: "system-edited" }]);
  expect(JSON.stringify(report)).not.toMatch(/byron|king|example\.org|hunter2/);
  expect(JSON.stringify(report)).toContain("Work in");
  expect(JSON.stringify(run.report({ quoting: "none" }))).not.toMatch(/Work in|Marmalade|\*\*/);
});

test("an excerpt shows only text that each prompt really had", () => {
  const run = scenario("chat");
  const { system, tools } = run.chat;
  for (const line of ["Sell red apples by the kilo.", "Sell green apples by the pound."]) {
    run.chat.system = `${line}\n${system}`;
    run.turn();
  }
  const names = () => tools.map(({ name }) => name).join(", ");
  const removed = names();
  tools.reverse();
  const [, edited, reordered] = run.turn().report({ quoting: "full" }).requests;
  expect(edited.change.excerpt).toEqual({ lead: "Sell ", removed: "red", added: "green", trail: " apples by the…" });
  expect(reordered.change.excerpt).toMatchObject({ removed, added: names() });
});

test("amounts and durations read well at their edges", () => {
  expect([0, 0.00997, 0.0364, 1234.5, -0.5].map(dollars)).toEqual(["$0.00", "$0.010", "$0.036", "$1,234.50", "−$0.50"]);
  expect([80, 2500, 59_700, 3_660_000, 9e8].map(duration)).toEqual(["80 ms", "2.5 s", "1 min", "1 h 1 min", "10 days"]);
});

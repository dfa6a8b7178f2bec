import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { holds } from "../support/properties.ts";
import { FAULTS, faultySession, MARKS, served } from "../support/scenario/faults.ts";
import { contentIn, refusalsOf } from "../support/scenario/wire.ts";
import { analysisOf, reportOf, scenario } from "../support/scenario.ts";

const TARGETS = [
  { api: "anthropic" },
  { api: "converse" },
  { api: "chat" },
  { api: "chat", model: "gpt-5.6" },
  { api: "chat", model: "claude-sonnet-4-6" },
  { api: "responses" },
  { api: "responses", model: "gpt-5.6" },
  { api: "gemini" },
];

const apps = fc
  .tuple(
    fc.constantFrom(...TARGETS),
    fc.record({
      faults: fc.subarray(Object.keys(FAULTS), { maxLength: 3 }),
      marks: fc.constantFrom(...Object.keys(MARKS)),
      pause: fc.constantFrom(10_000, 10_000, 10_000, 7 * 60_000),
      talks: fc.boolean(),
      turns: fc.integer({ min: 5, max: 10 }),
      seed: fc.nat(99),
    }),
  )
  .map(([target, app]) => ({ ...target, ...app }));

/** The plan, and the session run again with its fixed requests. */
function follow(app, name = "steps", entries = faultySession(app)) {
  const analysis = analysisOf(entries);
  const report = analysis.report();
  const bodies = [...analysis.fixes.requests(name)].map(({ body }) => body);
  const fixed = entries.map((entry, i) => ({ ...entry, request: { ...entry.request, postData: { text: bodies[i] } } }));
  const next = reportOf(served(fixed, app.api, report.requests[0].model));
  return { analysis, entries, report, next, bodies: bodies.map((body) => JSON.parse(body)) };
}

describe("on any faulty app", () => {
  test.each(["steps", "safeSteps"])("%s give valid requests that cost what was promised", (name) =>
    holds(
      fc.property(apps, (app) => {
        const { entries, report, next, bodies } = follow(app, name);
        const { plan, findings, totals } = report;
        expect(report.errors).toEqual([]);
        expect(
          findings.filter(({ fix, recoverableUsd }) => fix.includes("recovers nothing") && recoverableUsd),
        ).toEqual([]);
        expect(bodies.flatMap((body) => refusalsOf(body, entries[0].request.url))).toEqual([]);
        if (plan[name].every(({ safe }) => safe))
          expect(bodies.map(contentIn)).toEqual(
            entries.map(({ request }) => contentIn(JSON.parse(request.postData.text))),
          );

        const costs = [plan.start, ...plan[name]].map(({ costUsd }) => costUsd);
        expect(costs).toEqual(costs.toSorted((a, b) => b - a));
        expect(costs[0]).toBeCloseTo(totals.costUsd, 8);
        expect(costs.at(-1)).toBeGreaterThanOrEqual(plan.ceiling.costUsd);
        expect(Math.abs(next.totals.costUsd / costs.at(-1) - 1)).toBeLessThan(0.1);
        expect(next.totals.costUsd).toBeLessThanOrEqual(totals.costUsd);

        if (name === "steps") {
          const mended = plan.steps.map(({ finding }) => findings[finding].key);
          expect(next.findings.filter(({ key, kind }) => kind === "fix" && mended.includes(key))).toEqual([]);
        }
      }),
      25,
    ),
  );
});

const stepsOf = ({ plan, findings }, name = "steps") => plan[name].map(({ finding }) => findings[finding].cause);

describe("the plan", () => {
  const windowed = { api: "anthropic", faults: ["window", "clock"], marks: "the end", talks: true, turns: 10 };

  test("has nothing for a healthy app, whose requests stay as they are to the byte", () => {
    const { report, analysis, entries } = follow({ api: "anthropic", faults: [] });
    expect(report.plan).toMatchObject({ steps: [], safeSteps: [], costUsd: report.totals.costUsd });
    expect([...analysis.fixes.requests("steps")].map(({ body }) => body)).toEqual(
      entries.map(({ request }) => request.postData.text),
    );
  });

  test("takes together fixes that hide one another", () => {
    const { report } = follow({ api: "anthropic", faults: ["clock", "shuffled tools"] });
    expect(stepsOf(report).sort()).toEqual(["tools-reordered", "volatile-value"]);
    const alone = report.findings.reduce(
      (sum, { kind, recoverableUsd }) => sum + (kind === "fix" ? recoverableUsd : 0),
      0,
    );
    expect(report.totals.costUsd - report.plan.costUsd).toBeGreaterThan(alone);
  });

  test("finds breakpoints that save with a sliding window left as it is", () => {
    const { report, next } = follow(
      windowed,
      "safeSteps",
      served(faultySession({ ...windowed, faults: ["window"] }).slice(4), "anthropic", "claude-sonnet-4-6"),
    );
    expect(report.plan.safeSteps).toMatchObject([{ safe: true, fix: expect.stringContaining("cache_control") }]);
    expect(next.totals.costUsd).toBeLessThan(0.8 * report.totals.costUsd);
  });

  test("counts tokens where there is no price", () => {
    const { report, next } = follow({ api: "anthropic", model: "claude-of-our-own", faults: ["clock"] });
    expect(report.plan).toMatchObject({ measure: "unreadTokens", costUsd: null });
    expect(report.plan.unreadTokens / (next.totals.uncached + next.totals.write)).toBeCloseTo(1, 1);
  });

  test("credits no fix with a miss that the simulator did not predict", () => {
    const withClock = (usage) => {
      const run = scenario("chat");
      for (let i = 0; i < 6; i++) {
        if (i) run.grow();
        run.send({ chat: { ...run.chat, system: `${run.chat.system}\nIt is 10:0${i}:00.` }, usage });
      }
      return run.report().plan;
    };
    expect(withClock().steps).toHaveLength(1);
    expect(withClock(({ uncached, read }) => ({ uncached: uncached + read, read: 0 })).steps).toEqual([]);
  });

  test("gives the cost of any choice of steps, and each step's request before and after", () => {
    const { analysis, report } = follow(windowed);
    const { fixes } = analysis;
    const { start, steps } = report.plan;
    expect(fixes.forecast("steps", [])).toEqual(start);
    expect(steps[0]).toMatchObject(fixes.forecast("steps", [0]));
    const clock = stepsOf(report).indexOf("volatile-value");
    const { before, after } = fixes.preview("steps", clock);
    expect(JSON.parse(before.body).system[0].text).toMatch(/It is 10/);
    expect(JSON.parse(after.body).system[0].text).not.toMatch(/It is 10/);
    expect(JSON.parse(after.body).messages.at(-1).content).toEqual([
      { type: "text", text: expect.stringMatching(/^It is 10:\d\d:00 now\.$/) },
    ]);
    expect(fixes.preview("steps", clock, "2").number).toBe(3);
  });
});

describe("a fixed request", () => {
  /** A session with a clock, whose bodies `edit` has changed, and its fixed requests. */
  function fixedWith(edit, app = {}) {
    const entries = faultySession({ api: "anthropic", faults: ["clock"], talks: true, turns: 5, ...app });
    for (const { request } of entries) request.postData.text = edit(JSON.parse(request.postData.text));
    const analysis = analysisOf(
      served(entries, app.api ?? "anthropic", JSON.parse(entries[0].request.postData.text).model),
    );
    return { report: analysis.report(), requests: [...analysis.fixes.requests("steps")] };
  }

  test("keeps what is no block, the order of keys and the spelling of numbers", () => {
    const odd = '{"2":1.50,"1":12345678901234567890}';
    const { requests } = fixedWith((body) => {
      body.tools.splice(1, 0, { name: "later", defer_loading: true, input_schema: {} });
      body.tools.at(-1).input_schema.default = "ODD";
      body.system.unshift({ type: "text", text: "x-anthropic-billing-header: 1" });
      return JSON.stringify({ ...body, metadata: "ODD" }).replaceAll('"ODD"', odd);
    });
    const { body } = requests[3];
    expect(body.split(odd)).toHaveLength(3);
    expect(JSON.parse(body).tools[1].name).toBe("later");
    expect(JSON.parse(body).system.map(({ text }) => text.slice(0, 11))).toEqual(["x-anthropic", "You are an "]);
  });

  test("states the breakpoint that top-level cache_control would move onto the note", () => {
    const { requests } = fixedWith((body) => JSON.stringify({ ...body, cache_control: { type: "ephemeral" } }), {
      marks: "none",
    });
    const { cache_control, messages } = JSON.parse(requests[3].body);
    expect([cache_control, ...messages.slice(-2).map(({ content }) => content[0].cache_control)]).toEqual([
      undefined,
      { type: "ephemeral" },
      undefined,
    ]);
  });

  test("only appends where thinking is bound to all before it", () => {
    const thought = { type: "thinking", thinking: "Let me see.", signature: "c2ln" };
    const { requests, report } = fixedWith(
      (body) => {
        for (const { role, content } of body.messages) if (role === "assistant") content.unshift(thought);
        return JSON.stringify(body);
      },
      { model: "claude-opus-5-5" },
    );
    expect(report.plan.steps[0].fix).toContain("clear_at");
    const withoutMarks = (key, value) => (key === "cache_control" ? undefined : value);
    const histories = requests.map(({ body }) => JSON.parse(body, withoutMarks).messages);
    for (const [i, history] of histories.slice(0, -1).entries())
      expect(histories[i + 1].slice(0, history.length)).toEqual(history);
    expect(histories[2].filter(({ clear_at }) => clear_at)).toHaveLength(3);
    expect(requests[2].betas).toHaveLength(1);
  });

  test("gets every setting that one switch changed", () => {
    const think = { thinking: { type: "adaptive" }, output_config: { effort: "low" } };
    const { requests, report } = fixedWith(
      (body) => JSON.stringify({ ...body, ...(body.messages.length > 5 && think) }),
      { faults: [] },
    );
    expect(report.plan.steps).toMatchObject([{ fix: expect.stringContaining("thinking and output_config.effort") }]);
    expect(Object.keys(JSON.parse(requests[4].body))).not.toEqual(expect.arrayContaining(["thinking"]));
    expect(JSON.parse(requests[4].body).output_config).toBeUndefined();
  });

  test("turns a plain input into messages when a note must follow it", () => {
    const { requests } = fixedWith((body) => JSON.stringify({ ...body, input: `Question ${body.input.length}?` }), {
      api: "responses",
    });
    expect(JSON.parse(requests[2].body).input.map(({ role, content }) => [role, content[0].text])).toEqual([
      ["user", "Question 5?"],
      ["user", "It is 10:12:00 now."],
    ]);
  });
});

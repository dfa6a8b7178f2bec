import { expect, test, vi } from "vitest";
import { Planner } from "../../src/worker/planner.ts";
import { faultySession } from "../support/scenario/faults.ts";
import { analysisOf, exchangesOf } from "../support/scenario.ts";

const entries = faultySession({ api: "anthropic", faults: ["clock", "window"] });

test("a session is planned once however often it is asked for, and again once it has changed", async () => {
  const analysis = analysisOf(entries);
  const planning = vi.spyOn(analysis, "overviewSteps");
  const planner = new Planner(analysis, async () => {});
  const [first, second] = await Promise.all([planner.current(), planner.current()]);
  expect(second).toBe(first);
  expect(planning).toHaveBeenCalledOnce();

  analysis.report();
  expect(planner.latest.fixes).not.toBe(analysis.fixes);
  planner.outdate();
  expect(await planner.current()).not.toBe(first);
});

test("calls that come while it plans get their rows at once, and are in the next plan", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 5));
  const exchanges = exchangesOf(entries);
  // One of them is late, and takes its place among those that are being planned.
  const waiting = [exchanges[7], exchanges[2]];
  const analysis = analysisOf([]);
  for (const exchange of exchanges) if (!waiting.includes(exchange)) analysis.add(exchange);
  const undisturbed = analysis.overview();
  const shown = [];
  const planner = new Planner(analysis, async () => {
    if (!waiting.length) return;
    analysis.add(waiting.shift());
    planner.outdate();
    const { from, rows } = analysis.takeRows();
    shown.push(from + rows.length);
  });
  expect((await planner.current()).overview).toEqual(undisturbed);
  expect(shown).toEqual([7, 8]);
  expect((await planner.current()).overview).toEqual(analysisOf(entries).overview());
  clock.mockRestore();
});

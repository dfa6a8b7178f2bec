import type { Steps } from "../common/steps.ts";
import type { Billed } from "./bill.ts";
import { samplesOf } from "./breakpoint-search.ts";
import type { Choice } from "./choices.ts";
import { choicesOf } from "./choices.ts";
import type { Patch } from "./patch.ts";
import type { Problem } from "./problems.ts";
import { isMendable } from "./problems.ts";
import type { Fix, Step } from "./search.ts";
import { LEAST_SAVING, Search } from "./search.ts";
import type { Result } from "./what-if.ts";
import { WhatIf } from "./what-if.ts";

export interface Planned {
  whatIf: WhatIf;
  resultOf(patches: Patch[]): Result;
  start: Result;
  steps: Step[];
  /** The plan with safe patches alone. */
  safeSteps: Step[];
  /** For each choice, its best patch and the session with that alone. */
  alone: (Fix & { result: Result })[];
}

/** Searches for the cheapest combination of patches. */
export function* plan(problems: Problem[], session: Billed[]): Steps<Planned> {
  const whatIf = new WhatIf(session);
  const start = whatIf.with([]);
  const choices = choicesOf(problems, session);
  yield;
  const blamed = problems.find(
    (problem) =>
      isMendable(problem) &&
      problem.example.remedies.includes("breakpoints") &&
      problem.members.some(({ verdict }) => verdict === "miss"),
  );
  const atFault = problems
    .flatMap((problem) => (problem.excuse || problem.example.subject === "user" ? [] : problem.members))
    .filter(({ verdict }) => verdict === "miss" || verdict === "unknown");
  const marking: Choice = {
    about: blamed ?? "better-breakpoints",
    members: blamed?.members ?? [...new Set(atFault)].sort((a, b) => a.turn.number - b.turn.number),
    patches: [],
  };
  const search = new Search(whatIf, samplesOf(whatIf, atFault), marking, start.cost);

  const alone: Planned["alone"] = [];
  for (const choice of choices) alone.push(yield* search.bestAlone(choice));
  for (const fix of yield* search.withBreakpoints([])) alone.push({ ...fix, result: search.resultOf([fix]) });

  const options = choices
    .flatMap((choice) => choice.patches.map((patch) => ({ choice, patch })))
    .filter(({ patch }) => !patch.outsideRequests);
  const safe = yield* search.cheapest(options.filter(({ patch }) => patch.safe));
  const any = options.every(({ patch }) => patch.safe) ? safe : yield* search.cheapest(options);
  const changesPrompt = search.costOf(any) < search.costOf(safe) - LEAST_SAVING * start.cost;
  const steps = yield* search.inOrder(changesPrompt ? any : safe);
  // Whoever leaves the prompt as it is can at least stop paying for writes that are never read.
  const safeSteps = changesPrompt ? yield* search.inOrder(yield* search.withBreakpoints(safe, false)) : steps;
  return {
    whatIf,
    resultOf: (patches) => search.resultOf(patches.map((patch) => ({ patch }))),
    start,
    steps,
    safeSteps,
    alone,
  };
}

import { getOrAdd, groupBy, nth } from "../common/lists.ts";
import type { Steps } from "../common/steps.ts";
import { searchBreakpoints } from "./breakpoint-search.ts";
import type { Choice } from "./choices.ts";
import type { Patch } from "./patch.ts";
import type { Result, WhatIf } from "./what-if.ts";

/** A choice with one of its patches. */
export interface Fix {
  choice: Choice;
  patch: Patch;
}

export interface Step extends Fix {
  /** The session after this step and those before it. */
  result: Result;
  /** It pays only together with the next step, whose result it shows. */
  withNext: boolean;
}

/** A step must save this share of the cost, which is more than rounding. */
export const LEAST_SAVING = 0.001;
/** Breakpoints that no miss was blamed on are worth moving from this share on. */
const LEAST_UNBLAMED_SAVING = 0.02;

/** Compares sets of patches, simulating each set once. */
export class Search {
  private readonly numbers = new Map<Patch, number>();
  private readonly results = new Map<string, Result>();
  private readonly searched = new Map<string, Patch | undefined>();

  constructor(
    private readonly whatIf: WhatIf,
    private readonly samples: WhatIf[],
    /** The choice that a patch of the breakpoints belongs to. */
    private readonly marking: Choice,
    private readonly startCost: number,
  ) {}

  resultOf(fixes: Pick<Fix, "patch">[]): Result {
    return getOrAdd(this.results, this.keyOf(fixes), () => this.whatIf.with(fixes.map(({ patch }) => patch)));
  }

  costOf(fixes: Fix[]): number {
    return this.resultOf(fixes).cost;
  }

  *bestAlone(choice: Choice): Steps<Fix & { result: Result }> {
    const [fix] = yield* this.best(choice.patches.map((patch) => [{ choice, patch }]));
    return { ...(fix as Fix), result: this.resultOf([fix as Fix]) };
  }

  /** These fixes with the best breakpoints for them, where those are not the ones that were sent. Unless `mustRead`, it is enough that they write less. */
  *withBreakpoints(fixes: Fix[], mustRead = true): Steps<Fix[]> {
    const others = fixes.filter(({ choice }) => choice !== this.marking);
    const key = this.keyOf(others);
    if (!this.searched.has(key))
      this.searched.set(
        key,
        yield* searchBreakpoints(
          this.samples,
          others.map(({ patch }) => patch),
        ),
      );
    const patch = this.searched.get(key);
    const marked = patch ? [...others, { choice: this.marking, patch }] : others;
    if (mustRead && this.resultOf(marked).readTokens <= this.resultOf(others).readTokens) return others;
    const least = this.marking.about === "better-breakpoints" ? LEAST_UNBLAMED_SAVING : LEAST_SAVING;
    return this.costOf(marked) < this.costOf(others) - least * this.startCost ? marked : others;
  }

  /** Faults hide one another and fixes undo one another, so this starts from a patch for each, and again from the best single one if that is no dearer. */
  *cheapest(options: Fix[]): Steps<Fix[]> {
    const byChoice = groupBy(options, ({ choice }) => choice);
    const all = yield* this.withBreakpoints([...byChoice.values()].map(([first]) => first));
    const found = yield* this.improve(all, byChoice);
    const single = yield* this.best([[], ...options.map((fix) => [fix])]);
    const isBeaten = (yield* this.best([single, found])) === found;
    return isBeaten ? found : yield* this.improve(single, byChoice);
  }

  /** Changes one choice at a time, and searches the breakpoints anew, until nothing lowers the cost. */
  private *improve(from: Fix[], byChoice: Map<Choice, Fix[]>): Steps<Fix[]> {
    let fixes = from;
    for (const tried = new Set<string>(); !tried.has(this.keyOf(fixes)); ) {
      tried.add(this.keyOf(fixes));
      for (const [choice, ways] of byChoice) {
        const others = fixes.filter((fix) => fix.choice !== choice);
        fixes = yield* this.best([others, ...ways.map((way) => [...others, way])]);
      }
      fixes = yield* this.best([
        fixes.filter(({ choice }) => choice !== this.marking),
        yield* this.withBreakpoints(fixes),
        fixes,
      ]);
    }
    return fixes;
  }

  /** The step that saves most comes first. One that saves nothing yet waits for the one that makes it pay. */
  *inOrder(fixes: Fix[]): Steps<Step[]> {
    let taken: Fix[] = [];
    const steps: Step[] = [];
    while (taken.length < fixes.length) {
      const left = fixes.filter((fix) => !taken.includes(fix));
      // Splitting a block moves breakpoints too, so the step that places them all has the last word.
      const isReady = ({ patch }: Fix) => !patch.breakpoints || !left.some((fix) => fix.patch.splits);
      const next = left.filter(isReady).map((fix) => [...taken, fix]);
      taken = yield* this.best(next, 0);
      const result = this.resultOf(taken);
      const least = taken.length < fixes.length ? LEAST_SAVING * this.startCost : 0;
      if (result.cost > (steps.at(-1)?.result.cost ?? this.startCost) - least) continue;
      for (const fix of taken.slice(steps.length)) steps.push({ ...fix, result, withNext: fix !== taken.at(-1) });
    }
    return steps;
  }

  /** A later candidate wins only by a real saving, so simpler ones stand first. */
  private *best(candidates: Fix[][], margin = LEAST_SAVING * this.startCost): Steps<Fix[]> {
    let best = nth(candidates, 0);
    for (const candidate of candidates.slice(1)) {
      if (this.costOf(candidate) < this.costOf(best) - margin) best = candidate;
      yield;
    }
    return best;
  }

  private keyOf(fixes: Pick<Fix, "patch">[]): string {
    return fixes
      .map(({ patch }) => getOrAdd(this.numbers, patch, () => this.numbers.size))
      .sort()
      .join();
  }
}

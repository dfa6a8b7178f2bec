import type { Analysis } from "../core/analysis.ts";
import type { Steps } from "../core/common/steps.ts";
import type { Overview } from "../core/contract/report.ts";
import type { Fixes } from "../core/plan/fixes.ts";
import { queue } from "../store/queue.ts";
import { sleep, TimeSlice } from "../store/time.ts";

/** A new call waits for one such slice at most, and for the step that overruns it. */
const SLICE_MS = 4;

/** A session that keeps growing rests this many times as long as it plans, which leaves the machine to the app. */
const REST_PER_PLAN = 2;

/** An overview with the fixes that its plan stands for. Those of the analysis are replaced by every export. */
export interface Planned {
  overview: Overview;
  fixes: Fixes;
}

/** Plans a session once for each state of it, and gives way to new calls while it does. */
export class Planner {
  readonly #analysis: Analysis;
  readonly #callsTaken: () => Promise<void>;
  readonly #inTurn = queue();
  #latest: Planned | undefined;
  #outdated = true;
  #restUntil = 0;

  constructor(analysis: Analysis, callsTaken: () => Promise<void>) {
    this.#analysis = analysis;
    this.#callsTaken = callsTaken;
  }

  /** The plan that the panel shows. */
  get latest(): Planned {
    if (!this.#latest) throw new Error("The plan is not ready yet.");
    return this.#latest;
  }

  outdate(): void {
    this.#outdated = true;
  }

  /** A plan that covers every call so far. */
  current(): Promise<Planned> {
    return this.#inTurn(async () => {
      if (this.#latest && !this.#outdated) return this.#latest;
      this.#outdated = false;
      const start = performance.now();
      this.#latest = await this.run(this.#planSteps());
      this.#restUntil = performance.now() + REST_PER_PLAN * (performance.now() - start);
      return this.#latest;
    });
  }

  /** Resolves when it is time for the next plan that nobody waits for. */
  async rested(): Promise<void> {
    await this.#inTurn(async () => {});
    await sleep(this.#restUntil - performance.now());
  }

  /** Runs long work in the gaps between calls. */
  async run<T>(steps: Steps<T>): Promise<T> {
    const slice = new TimeSlice(SLICE_MS);
    for (let step = steps.next(); ; step = steps.next()) {
      if (step.done) return step.value;
      if (!slice.over) continue;
      await slice.next();
      await this.#callsTaken();
    }
  }

  *#planSteps(): Steps<Planned> {
    const overview = yield* this.#analysis.overviewSteps();
    return { overview, fixes: this.#analysis.fixes as Fixes };
  }
}

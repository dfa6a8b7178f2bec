import { Journal } from "./common/journal.ts";
import { judge } from "./judge.ts";
import type { Call } from "./read/call.ts";
import { NO_PARENT, Parents } from "./relate/parents.ts";
import { markersOf } from "./simulate/markers.ts";
import { CacheModel } from "./simulate/model.ts";
import type { Step } from "./step.ts";

/** A request that finishes after more than this many later ones have makes the analysis start over. */
const UNDO_DEPTH = 128;

/** Takes calls in order, and holds what each leaves behind for those that follow. */
export class Timeline {
  readonly steps: Step[] = [];
  private readonly journal = new Journal(UNDO_DEPTH);
  private readonly parents = new Parents(this.journal);
  private readonly cache = new CacheModel(this.journal);
  /** How many threads there were after each step. */
  private readonly threads: number[] = [];

  /** Forgets all but the first steps, or returns false if that reaches too far back. */
  rewind(length: number): boolean {
    if (length >= this.steps.length) return true;
    if (!this.journal.undo(this.steps.length - length)) return false;
    this.steps.length = length;
    this.threads.length = length;
    return true;
  }

  /** `ahead` calls follow at once. `zeroIfAbsent`: this host and model are known to report cache counts. */
  append(call: Call, ahead: number, zeroIfAbsent: boolean): void {
    const { usage, severalPasses, finished } = call.reply;
    const isSound =
      usage && (usage.cacheReported || (zeroIfAbsent && finished)) && !usage.inconsistent && !severalPasses;
    const prompt = this.parents.promptOf(call);
    const markers = markersOf(call, prompt);
    const lookup = this.cache.lookUp(call, prompt, markers);
    const arrival = { call, prompt, markers, usage: isSound ? usage : null, thread: this.threads.at(-1) ?? 0 };
    let step: Step;
    try {
      step = judge(arrival, this.parents.find(call, prompt, lookup.sent?.by), lookup, this.steps);
    } catch {
      // A comparison that fails costs this request its parent, and no other request anything.
      step = { ...judge(arrival, NO_PARENT, lookup, this.steps), lostTokens: null, damaged: true };
    }

    this.journal.begin(ahead);
    this.steps.push(step);
    this.threads.push(Math.max(arrival.thread, step.thread + 1));
    if (call.failed) return;
    this.parents.add(step);
    this.cache.store(step, lookup);
  }
}

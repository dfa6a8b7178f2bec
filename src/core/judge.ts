import type { Fault } from "./explain/cause.ts";
import { diagnose, INFERRED_CAUSES, VISIBLE_CAUSES } from "./explain/causes.ts";
import { compactionOf } from "./explain/content/history-compacted.ts";
import { belowMinimum } from "./explain/markers/below-minimum.ts";
import { cacheFieldRefused } from "./explain/markers/cache-field-refused.ts";
import { tooManyBreakpoints } from "./explain/markers/too-many-breakpoints.ts";
import { shortfallOf } from "./providers/table.ts";
import type { Alignment } from "./relate/compare/alignment.ts";
import { changeOf } from "./relate/compare/change.ts";
import type { Lineage } from "./relate/parents.ts";
import { continuesThread } from "./relate/threads.ts";
import { estimateTokens } from "./relate/tokens.ts";
import { versionOf } from "./relate/versions.ts";
import { repetitionOf, verdictOf } from "./simulate/loss.ts";
import type { Lookup } from "./simulate/model.ts";
import { predictRead } from "./simulate/predict.ts";
import type { Step } from "./step.ts";

/** A call as it meets the session. `thread` is the one that it starts, unless it continues its parent's. */
export type Arrival = Pick<Step, "call" | "prompt" | "markers" | "usage" | "thread">;

/** Gives one call its change, verdict and faults. */
export function judge(
  arrival: Arrival,
  { parent, alignment }: Lineage,
  lookup: Lookup,
  earlier: readonly Step[],
): Step {
  const { call } = arrival;
  const placed = { ...arrival, parent, held: lookup.held };
  const step: Step = {
    ...placed,
    number: earlier.length + 1,
    tokens: estimateTokens(placed, alignment),
    repeated: 0,
    dropped: 0,
    stored: [],
    predictedRead: null,
    verdict: "unknown",
    lostTokens: null,
    faults: [],
    compacted: false,
    change: null,
    versions: { system: null, tools: null },
    damaged: false,
  };
  if (parent && alignment) {
    Object.assign(step, repetitionOf(step, parent, alignment));
    step.change = changeOf(alignment);
    step.compacted = parent.call.model === call.model && compactionOf(alignment).size > 0;
    if (continuesThread(step, alignment)) step.thread = parent.thread;
  }
  if (!call.failed && !call.partial) step.predictedRead = predictRead(step, alignment);
  Object.assign(step, verdictOf(step));
  step.faults = faultsOf(step, alignment, lookup, earlier);
  if (step.change && step.faults.some(({ edits }) => edits?.[0] === alignment?.edits[0])) step.change.branch = false;
  step.versions = { system: versionOf(step, alignment, "system"), tools: versionOf(step, alignment, "tools") };
  return step;
}

function faultsOf(step: Step, alignment: Alignment | null, lookup: Lookup, earlier: readonly Step[]): Fault[] {
  const { verdict, parent, usage, predictedRead, repeated, call } = step;
  if (verdict === "failed") return [...tooManyBreakpoints(step), ...cacheFieldRefused(step)].slice(0, 1);
  if (verdict === "uncacheable") return belowMinimum(step);
  if (!parent || !alignment || verdict === "hit" || verdict === "first") return [];
  const read = usage?.read ?? predictedRead ?? 0;
  const view = { step, parent, alignment, lookup, read, shortfall: shortfallOf(call.rules, repeated), earlier };
  if (verdict === "miss") return diagnose(view, [...VISIBLE_CAUSES, ...INFERRED_CAUSES]);
  return diagnose(view, VISIBLE_CAUSES).filter(({ doubtful }) => !doubtful);
}

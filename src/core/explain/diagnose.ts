import { flatMap, getOrAdd, nth } from "../common/lists.ts";
import type { Cause, Evidence, Fault } from "./cause.ts";
import * as list from "./causes.ts";
import { stillMatters } from "./settings/setting.ts";

export const CAUSES: Cause[] = Object.values(list);

const ahead = new Map<Cause, Set<Fault["cause"]>>();

/** Every cause that this one gives way to, at any remove. */
function aheadOf(cause: Cause): Set<Fault["cause"]> {
  const named = CAUSES.filter((other) => cause.givesWayTo?.some((one) => one === other || one === other.family));
  return getOrAdd(ahead, cause, () => new Set(flatMap(named, (other) => [other, ...aheadOf(other)])));
}

/** Each cause comes after all that it gives way to. */
const IN_TURN = CAUSES.toSorted((a, b) => aheadOf(a).size - aheadOf(b).size);

/** A read this many times an edit's estimated position, and the shortfall besides, went past it. */
const READ_PAST = 1.3;
/** An edit counts when it costs this share of the loss, or of the normal shortfall. Less is within the error of the estimate. */
const LEAST_SHARE_OF_LOSS = 0.25;

/** The faults of one request, in cache order. A cause that throws costs only its own finding. */
export function diagnose(view: Evidence, needs: Cause["needs"][], failures: unknown[]): Fault[] {
  const claims: Fault[] = [];
  const faults: Fault[] = [];
  const edits = view.open;
  // Most causes meet the same claims as the one before them, and so the same evidence.
  let seen: Fault[] = [];
  let current = view;
  for (const cause of IN_TURN) {
    if (!needs.includes(cause.needs)) continue;
    const isAhead = (fault: Fault) => ahead.get(cause)?.has(fault.cause);
    const claimed = claims.filter(isAhead);
    const prior = faults.filter(isAhead);
    if (!cause.standsBeside && prior.some(({ doubtful }) => !doubtful)) continue;
    if (claimed.length !== seen.length || claimed.some((fault, i) => fault !== seen[i])) {
      const taken = new Set(flatMap(claimed, (fault) => (!fault.shares && fault.edits) || []));
      current = { ...view, prior, open: edits.filter((edit) => !taken.has(edit)) };
      seen = claimed;
    }
    const evidence = current;
    try {
      const found = cause.find(evidence);
      if (!found) continue;
      const fault = { remedies: cause.remedies, ...found, cause, describe: () => cause.describe(found, evidence) };
      claims.push(fault);
      if (!fault.edits || !view.turn.usage || costsTokens(fault, evidence)) faults.push(fault);
    } catch (error) {
      failures.push(error);
    }
  }
  // An edit that the provider read well past is not to blame when a later one stopped the read.
  const wasReadPast = ({ edits, position }: Fault) => edits && view.read > position * READ_PAST + view.shortfall;
  const stopsRead = faults.some((fault) => fault.edits && !wasReadPast(fault));
  const firm = faults.filter((fault) => !fault.doubtful && !(stopsRead && wasReadPast(fault)));
  const place = (fault: Fault) => (fault.edits?.[0] ? edits.indexOf(fault.edits[0]) : -1);
  return (firm.length ? firm : faults.slice(0, 1)).sort((a, b) => a.position - b.position || place(a) - place(b));
}

/** An edit with little repeated after it, and no entry ending after it, cannot be why tokens were lost. */
function costsTokens({ position, edits }: Fault, evidence: Evidence): boolean {
  const { turn, parent, shortfall, lostTokens } = evidence;
  const { before = 0, after = 0 } = edits?.[0] ?? {};
  // A request that returns to an older text meets that text's entry.
  if ((turn.sent?.end ?? 0) > after && !stillMatters(evidence, () => false)) return false;
  const hasBreakpoints = turn.call.rules.entries === "breakpoints" || Boolean(parent.usage?.write);
  const losesEntry = hasBreakpoints && parent.markers.some(({ end }) => end > before);
  const readable = losesEntry
    ? nth(parent.tokens.at, parent.markers.findLast(({ end }) => end <= before)?.end ?? 0)
    : position;
  return turn.repeated - readable > Math.min(shortfall, lostTokens ?? 0) * LEAST_SHARE_OF_LOSS;
}

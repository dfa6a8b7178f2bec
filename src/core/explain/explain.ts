import { nth } from "../common/lists.ts";
import type { Verdict } from "../contract/report.ts";
import { shortfallOf } from "../providers/table.ts";
import type { Turn } from "../relate/turn.ts";
import type { SentRequest } from "../simulate/as-sent.ts";
import type { Outcome } from "../simulate/simulate.ts";
import type { Cause, Evidence, Fault } from "./cause.ts";
import { diagnose } from "./diagnose.ts";
import { asSharing } from "./sharing.ts";
import { verdictOf } from "./verdict.ts";

/** A request with its verdict and the faults behind it. */
export interface Explained {
  turn: Turn;
  outcome: Outcome<SentRequest>;
  verdict: Verdict;
  lostTokens: number | null;
  /** In cache order. */
  faults: Fault[];
  /** The faults of all its edits, even those that cost too little to be named. A fix removes these too. */
  latentFaults(): Fault[];
  /** What was thrown on the way. */
  failures: unknown[];
}

const NEEDS: Record<Verdict, Cause["needs"][]> = {
  failed: ["refusal"],
  uncacheable: ["short-prompt"],
  unknown: ["parent"],
  miss: ["parent", "miss"],
  first: [],
  hit: ["hit"],
};

const BROKEN_BINDING = /thinking.*\b(bound|binding)\b/i;

const NONE: never[] = [];
const none = () => NONE;

/** `earlier` has the requests before this one. */
export function explain(
  outcome: Outcome<SentRequest>,
  earlier: readonly Explained[],
  turns: readonly Turn[],
): Explained {
  const { turn } = outcome.request;
  const { parent, alignment, usage, call, repeated } = turn;
  const { verdict, lostTokens } = verdictOf(outcome);
  const failures: unknown[] = turn.failure ? [turn.failure] : [];
  // A change before replayed thinking is refused where it would otherwise miss.
  const needs = (
    verdict === "failed" && BROKEN_BINDING.test(call.reply.error ?? "") ? NEEDS.unknown : NEEDS[verdict]
  ).filter((need) => repeated || need === "refusal" || need === "short-prompt");
  // Only the causes that need no parent are asked about a request without one.
  const view = {
    turn,
    parent,
    alignment,
    outcome,
    parentOutcome: parent && nth(earlier, parent.number - 1).outcome,
    read: usage?.read ?? (call.partial ? 0 : outcome.read),
    lostTokens,
    turns,
    prior: NONE as Fault[],
    open: alignment?.edits ?? NONE,
    shortfall: shortfallOf(call.rules, turn.repeated),
  } as Evidence;
  const isPredictedHit =
    verdict === "unknown" && !call.partial && outcome.read > 0 && repeated - outcome.read <= view.shortfall;
  const found = needs.length && !isPredictedHit ? diagnose(view, needs, failures) : NONE;
  const hasLatent = verdict !== "failed" && alignment?.edits.some(({ branch }) => !branch);
  return {
    turn,
    outcome,
    verdict,
    lostTokens,
    failures,
    latentFaults: hasLatent ? latentFaultsIn(view, failures) : none,
    faults: asSharing(
      found.filter(({ doubtful }) => usage || !doubtful),
      turn,
    ),
  };
}

function latentFaultsIn(view: Evidence, failures: unknown[]): () => Fault[] {
  let faults: Fault[] | undefined;
  return () => {
    faults ??= asSharing(
      diagnose({ ...view, turn: { ...view.turn, usage: null }, read: 0 }, ["parent"], failures),
      view.turn,
    );
    return faults;
  };
}

import { getOrAdd, groupBy, nth } from "../../common/lists.ts";
import { shortfallOf } from "../../providers/table.ts";
import type { Turn } from "../../relate/turn.ts";
import type { Fault } from "../cause.ts";
import type { Explained } from "../explain.ts";
import * as list from "./hypotheses.ts";
import type { Hypothesis, Trial } from "./hypothesis.ts";

const HYPOTHESES: Hypothesis[] = Object.values(list);

/** Sizes are estimates, so a read is reproduced within the normal shortfall, or this share where that is more. */
const TOLERANCE = 0.05;
/** Providers also miss by chance, so a hypothesis need not explain every open miss. */
const LEAST_EXPLAINED = 0.5;

export const reproduces = ({ usage, call }: Turn, predicted: number): boolean => {
  const larger = Math.max(predicted, usage?.read ?? 0);
  return Math.abs(predicted - (usage?.read ?? 0)) <= Math.max(shortfallOf(call.rules, larger), TOLERANCE * larger);
};

const isOpen = ({ faults }: Explained) => faults.length === 1 && faults[0]?.cause.family === "none";

/** Gives a cause to the misses that a hypothesis explains. It remembers each trial until that has new requests. */
export class HypothesisTester {
  private readonly known = new WeakMap<Explained, Map<Explained, Explained>>();

  revise(session: Explained[]): Explained[] {
    if (!session.some(isOpen)) return session;
    const measured = session.filter(({ turn }) => turn.usage && !turn.call.failed);
    const revised = new Map<Explained, Explained>();
    for (const members of groupBy(
      measured,
      ({ turn: { agent, call } }) => `${agent} ${call.host} ${call.model}`,
    ).values()) {
      const open = members.filter(isOpen);
      if (!open.length) continue;
      const last = nth(members, members.length - 1);
      for (const [before, after] of getOrAdd(this.known, last, () =>
        test({ members, open, rules: last.turn.call.rules }),
      ))
        revised.set(before, after);
    }
    return session.map((explained) => revised.get(explained) ?? explained);
  }
}

/** A hypothesis holds when it reproduces the open misses and every read that the plain reading does. Of several, the one that explains most. */
function test(trial: Trial): Map<Explained, Explained> {
  const { members, open } = trial;
  let best = new Map<Explained, Explained>();
  for (const hypothesis of HYPOTHESES) {
    try {
      for (const reads of hypothesis.predict(trial)) {
        const fits = members.map(({ turn }, i) => reproduces(turn, nth(reads, i)));
        const isRefuted = members.some(
          ({ turn, outcome, verdict }, i) =>
            !fits[i] && verdict === "hit" && (turn.call.partial || reproduces(turn, outcome.read)),
        );
        const explained = members.filter((member, i) => fits[i] && isOpen(member));
        if (!isRefuted && explained.length > Math.max(best.size, LEAST_EXPLAINED * open.length))
          best = new Map(
            explained.map((member) => [member, { ...member, faults: [faultOf(hypothesis, member.turn, trial)] }]),
          );
      }
    } catch (error) {
      const first = nth(open, 0);
      return new Map([[first, { ...first, faults: [...first.faults], failures: [...first.failures, error] }]]);
    }
  }
  return best;
}

const faultOf = (hypothesis: Hypothesis, turn: Turn, trial: Trial): Fault => ({
  cause: hypothesis,
  remedies: hypothesis.remedies,
  position: turn.usage?.read ?? 0,
  ...hypothesis.details?.(trial),
  describe: () => hypothesis.describe(turn, trial),
});

export const HYPOTHESIS_IDS = HYPOTHESES.map(({ id }) => id);

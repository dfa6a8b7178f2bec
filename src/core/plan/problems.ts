import { groupBy } from "../common/lists.ts";
import type { Fault } from "../explain/cause.ts";
import { MAIN_AGENT, MOST_AGENTS_APART } from "../relate/agents.ts";
import type { Turn } from "../relate/turn.ts";
import type { Billed } from "./bill.ts";

/** One thing to change in one place: the faults of one cause and subject, in one agent. */
export interface Problem {
  /** The same for the same fault in another session. */
  key: string;
  agent: string | undefined;
  /** Why it is best left as it is, though a patch exists. */
  excuse: string | undefined;
  members: Billed[];
  /** One for each member. */
  faults: Fault[];
  /** The fault of its dearest request. */
  example: Fault;
  exampleIn: Billed;
}

/** A user rewrites no more than this share of their questions. More is the app's doing. */
const MOST_REWRITES = 0.25;

export function problemsOf(session: Billed[]): Problem[] {
  // That a title or a router is too short to cache is worth no finding.
  const seen = session.flatMap((member) =>
    member.verdict === "uncacheable" && member.turn.task ? [] : member.faults.map((fault) => ({ member, fault })),
  );
  const sizes = groupBy(session, ({ agent }) => agent);
  const loss = ({ member }: (typeof seen)[number]) => lossOf(member) * (member.bill.prices?.uncached ?? Number.EPSILON);
  return [...groupBy(seen, ({ fault }) => [fault.cause.id, fault.subject ?? []].flat().join(":"))].flatMap(
    ([key, alike]) => {
      const byAgent = groupBy(alike, ({ member }) => member.agent);
      const { remedies } = alike[0].fault;
      // One patch places the breakpoints of all agents, so it has one figure.
      const isShared = byAgent.size > MOST_AGENTS_APART || !remedies.length || remedies.includes("breakpoints");
      return (isShared ? [alike] : [...byAgent.values()]).map((group) => {
        const agent = isShared && byAgent.size > 1 ? undefined : group[0].member.agent;
        const { fault, member } = group.reduce((dearest, one) => (loss(one) > loss(dearest) ? one : dearest));
        const isRare = group.length <= Math.max(1, MOST_REWRITES * (sizes.get(member.agent)?.length ?? 0));
        return {
          key: agent && agent !== MAIN_AGENT ? `${key}@${agent}` : key,
          agent,
          members: group.map(({ member }) => member),
          faults: group.map(({ fault }) => fault),
          example: fault,
          exampleIn: member,
          excuse:
            isRare && group.every(({ fault }) => fault.harmlessOnce)
              ? "a user who rewrites a question costs this much once."
              : fault.remedies.includes("keep-history") && cutsInSteps(group.map(({ member }) => member.turn))
                ? "the history is cut in large steps, each of which misses once."
                : undefined,
        };
      });
    },
  );
}

/** A cut that frees this share of a prompt leaves room for several turns. */
const LARGE_CUT = 0.2;

/** Whether each cut is a large one, with a request between it and the last. */
function cutsInSteps(cuts: Turn[]): boolean {
  const all = new Set<Turn | null>(cuts);
  return cuts.every(({ parent, dropped }) => !all.has(parent) && dropped > LARGE_CUT * (parent?.tokens.total ?? 0));
}

/** Tokens lost, as reported or else as predicted. */
export const lossOf = ({ lostTokens, turn, outcome }: Billed): number =>
  lostTokens ?? Math.max(0, turn.repeated - outcome.read);

export const isMendable = ({ example, excuse }: Problem): boolean => example.remedies.length > 0 && !excuse;

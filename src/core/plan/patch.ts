import type { Range } from "../contract/views.ts";
import type { Marker } from "../read/prompt/prompt.ts";
import type { Edit } from "../relate/compare/alignment.ts";
import type { Turn } from "../relate/turn.ts";
import type { Draft, DraftRequest } from "../simulate/draft.ts";
import { draftOf } from "../simulate/draft.ts";
import type { Billed } from "./bill.ts";
import { textMover } from "./move-text.ts";
import type { Problem } from "./problems.ts";
import { undoEdits } from "./undo-edits.ts";

/** A fix, written as a change to the requests. The parts that it has are applied in this order. */
export interface Patch {
  /** The model is given the same content. */
  safe: boolean;
  /** What to do, where the cause's own advice does not say it. */
  sentence?: string;
  /** No request can show it, as with waiting, so it has a figure and is no step of the plan. */
  outsideRequests?: boolean;
  /** Edits to undo, by sending the blocks as they were first sent. */
  undoes?: Set<Edit>;
  /** The most tokens that a request may grow to by that. Past it, the history starts afresh. */
  mostTokens?: number;
  /** By block: the text to move to the end of the request. */
  moves?: Map<number, Range[]>;
  /** That text goes to the start of the messages instead. */
  toStart?: boolean;
  /** It goes into system messages that stay in the history and that the provider hides after their turn. */
  passing?: boolean;
  /** By block: where to cut it in two. */
  splits?: Map<number, number>;
  rewrite?(draft: Draft, parent: Draft | undefined): Draft;
  breakpoints?(request: DraftRequest): Marker[];
  lifetimes?(request: DraftRequest): Marker[];
  /** Requests whose miss the simulator does not predict, and which this patch mends. */
  mends?: Set<Turn>;
  /** Requests that then read the last answer too, which the simulator does not hold. */
  readsAnswer?: Set<Turn>;
}

/** The patches that may mend a problem. The plan takes one of them at most. */
export type Patcher = (problem: Problem, session: Billed[]) => Patch[];

/** Patches for what no miss shows, but the session as a whole does. */
export interface SessionChoice<About> {
  about: About;
  members: Billed[];
  patches: Patch[];
}

export const turnsOf = (members: Billed[]): Set<Turn> => new Set(members.map(({ turn }) => turn));

/** Applies a change to every request of the agents that have the problem. */
export function forAgents({ members }: Problem, change: (draft: Draft) => Draft): (draft: Draft) => Draft {
  const agents = new Set(members.map(({ turn }) => turn.agent));
  return (draft) => (agents.has(draft.turn.agent) ? change(draft) : draft);
}

/** The edits that the code at fault makes, whether or not they cost enough to be a miss. */
export function editsOf({ faults, members, example }: Problem, session: Billed[]): Set<Edit> {
  const [atFault, agents] = [turnsOf(members), new Set(members.map(({ agent }) => agent))];
  const latent = session
    .flatMap((member) => (agents.has(member.agent) && !atFault.has(member.turn) ? member.latentFaults() : []))
    .filter(({ cause, subject }) => cause === example.cause && subject === example.subject);
  return new Set([...faults, ...latent].flatMap(({ edits }) => edits ?? []));
}

/** The parent, if its blocks are spelled in a way that this request can send. */
export const parentInFormat = ({ parent, call }: Turn): Turn | null => (parent?.call.api === call.api ? parent : null);

/** The session's requests with these patches applied, but for their breakpoints. */
export function draftsOf(session: Billed[], patches: Patch[]): Draft[] {
  const undone = new Set(patches.flatMap(({ undoes }) => [...(undoes ?? [])]));
  const mostTokens = Math.min(...patches.flatMap((patch) => patch.mostTokens ?? []));
  const moveText = textMover(patches);
  const [restored, patched] = [new Map<Turn | null, Draft>(), new Map<Turn | null, Draft>()];
  return session.map(({ turn }) => {
    const parent = restored.get(parentInFormat(turn));
    let draft = parent && undone.size ? undoEdits(turn, parent, undone, mostTokens) : draftOf(turn);
    restored.set(turn, draft);
    draft = moveText(draft);
    for (const { rewrite } of patches) draft = rewrite?.(draft, patched.get(parentInFormat(turn))) ?? draft;
    patched.set(turn, draft);
    return draft;
  });
}

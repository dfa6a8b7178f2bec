import type { Place, Quote } from "../contract/quote.ts";
import type { CauseId, Explanation } from "../contract/report.ts";
import type { Alignment, Edit } from "../relate/compare/alignment.ts";
import { placeOfEdit } from "../relate/compare/change.ts";
import type { Turn } from "../relate/turn.ts";
import type { SentRequest } from "../simulate/as-sent.ts";
import type { Outcome } from "../simulate/simulate.ts";

/** What a cause may look at: one request that missed, or is predicted to, against its parent. */
export interface Evidence {
  turn: Turn;
  parent: Turn;
  alignment: Alignment;
  /** What the simulator made of this request, and of its parent. */
  outcome: Outcome<SentRequest>;
  parentOutcome: Outcome<SentRequest>;
  /** The reported read, or else the predicted one. */
  read: number;
  /** Null where usage is not reported. */
  lostTokens: number | null;
  /** Tokens that a healthy request may leave unread. */
  shortfall: number;
  /** The session, in order. */
  turns: readonly Turn[];
  /** What was found by the causes that this one gives way to, and the edits that they left unclaimed. */
  prior: Fault[];
  open: Edit[];
}

/** What a cause finds. It is data: the words come from `describe`. */
export interface Found {
  /** Tokens that stand before the fault, which orders the faults. */
  position: number;
  /** Tells apart faults of one cause that need separate fixes. It holds no prompt text. */
  subject?: string;
  edits?: Edit[];
  /** Its edits hold another fault too, so they stay open. */
  shares?: boolean;
  /** It is named only when no firm fault is found. */
  doubtful?: boolean;
  /** A user who rewrites one question does this too, so it takes two to be a fault of the app. */
  harmlessOnce?: boolean;
  /** It is another part of what the fault before it is about. */
  restates?: boolean;
  /** In place of the cause's own. */
  remedies?: Remedy[];
  /** The body field or header to keep as the parent had it, or else to give its largest value or this one; null leaves it out. */
  setting?: { path: string; value?: unknown; largest?: boolean; safe: boolean };
}

export interface Wording extends Omit<Explanation, "quote"> {
  quote?: Quote;
}

/** The kind of patch that mends a fault. `advice` is a fix whose saving cannot be simulated. */
export type Remedy =
  | "restore"
  | "keep-history"
  | "move-to-end"
  | "move-values"
  | "sort-tools"
  | "keep-tools"
  | "keep-setting"
  | "breakpoints"
  | "lifetime"
  | "wait"
  | "share-prefix"
  | "mark"
  | "unmark"
  | "as-user"
  | "replay-answer"
  | "advice";

/** `content` is a particular kind of edit, and `edit` any other. `provider` is what happened out of sight. */
export type Family = "content" | "edit" | "setting" | "breakpoints" | "timing" | "provider" | "none";

export interface Cause<F extends Found = Found> {
  id: CauseId;
  family: Family;
  /** `parent`: a request that missed or whose usage is unknown. `miss` and `hit`: one with that verdict. The others have only the turn to look at. */
  needs: "parent" | "miss" | "hit" | "refusal" | "short-prompt";
  /** These, and all that they give way to, take their edits first. A cause with no edits is silent where one of them is firm. */
  givesWayTo?: (Cause | Family)[];
  /** It stays, and looks at `prior` itself. */
  standsBeside?: boolean;
  /** The patches that may mend it. With none, it is not the app's to mend. */
  remedies: Remedy[];
  find(evidence: Evidence): F | undefined;
  describe(found: F, evidence: Evidence): Wording;
}

/** Infers what a cause finds. */
export const defineCause = <F extends Found>(cause: Cause<F>): Cause => cause;

export interface Fault extends Found {
  cause: Pick<Cause, "id"> & { family?: Family };
  remedies: Remedy[];
  describe(): Wording;
}

export const VISIBLE: Family[] = ["content", "edit", "setting"];

/** Whether a prefix this long would have been read for more than the normal shortfall. */
export const isUnread = ({ read, shortfall }: Evidence, tokens: number): boolean => tokens - read > shortfall;

/** Where a fault stands in the request. */
export const exampleOf = ({ turn: { alignment } }: { turn: Turn }, { edits }: Fault): Place | undefined =>
  alignment && edits?.[0] ? placeOfEdit(alignment, edits[0]) : undefined;

import type { Place, Quote } from "../contract/quote.ts";
import type { CauseId, Explanation } from "../contract/report.ts";
import type { Alignment, Edit } from "../relate/compare/alignment.ts";
import type { Lookup } from "../simulate/model.ts";
import type { Step } from "../step.ts";

/** What a cause may look at: one request that missed, or is predicted to, against its parent. */
export interface Scene {
  step: Step;
  parent: Step;
  alignment: Alignment;
  lookup: Lookup;
  /** The reported read, or else the predicted one. */
  read: number;
  /** Tokens that a healthy request may leave unread. */
  shortfall: number;
  /** The edits that no cause before this one has claimed. */
  open: Edit[];
  /** What the causes before this one have found. */
  found: Fault[];
  /** The requests so far, in order. */
  earlier: readonly Step[];
}

/** How the replay undoes a fault, to find what its fix is worth. */
export type Remedy = "keep-prefix" | "keep-history" | "add-breakpoints" | "longer-lifetime" | "none";

export interface Sighting extends Omit<Explanation, "quote"> {
  quote?: Quote;
  /** Tokens that stand before the fault. It orders the faults, and bounds what can be read while this one remains. */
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
  example?: Place & { id: string };
}

export interface Fault extends Sighting {
  id: CauseId;
  remedy: Remedy;
}

export interface Cause {
  id: CauseId;
  remedy: Remedy;
  find(scene: Scene): Sighting | undefined;
}

export const hasFirmFault = ({ found }: Scene): boolean => found.some((fault) => !fault.doubtful);

export const hasContentFault = ({ found }: Scene): boolean => found.some((fault) => fault.edits);

/** Whether a prefix this long would have been read for more than the normal shortfall. */
export const isUnread = ({ read, shortfall }: Scene, tokens: number): boolean => tokens - read > shortfall;

import type { Change } from "./report.ts";

/** One block of a prompt, for a person to read. Unlike a Report, these views hold whole prompt text. */
export interface BlockView {
  section: "tools" | "system" | "messages";
  kind: "tool" | "text" | "call" | "result" | "reasoning" | "media" | "held" | "other";
  role: string;
  /** A tool's name, where the block defines or calls one. */
  name: string | null;
  /** Null for history that the provider holds and the body only names. */
  pointer: string | null;
  text: string;
  bytes: number;
  /** Estimated, so that the blocks add up to the reported input. */
  tokens: number;
  /** Tokens before it, counting any that an app's server adds unseen. */
  start: number;
  breakpoint: boolean;
  /** Inline images as `data:` URLs of a raster type. Remote images are never listed. */
  images: string[];
}

/** UTF-16 offsets into a block's text: start, and end (exclusive). */
export type Range = [number, number];

/** A changed place, widened to whole words or values. */
export interface Span {
  before: Range;
  after: Range;
}

/** One step through two prompts in cache order. `before` and `after` index the two lists of blocks. */
export type DiffStep =
  | { type: "same" | "moved"; before: number; after: number }
  /** `caret` is the first differing offset, the same in both texts. */
  | { type: "edited"; before: number; after: number; caret: number; spans: Span[] }
  | { type: "removed"; before: number }
  /** `appended` blocks follow everything that is repeated, and are no change. */
  | { type: "added" | "appended"; after: number };

export interface Comparison {
  before: BlockView[];
  after: BlockView[];
  steps: DiffStep[];
  change: Change | null;
  /** The plain first differing byte of the two bodies as sent; null when they are equal. */
  rawByte: number | null;
}

/** Which of a plan's two lists of steps is meant. */
export type PlanName = "steps" | "safeSteps";

/** A request as a plan would have it sent. */
export interface FixedRequest {
  id: string;
  body: string;
  /** Headers to set; null removes one. */
  headers: Record<string, string | null>;
  /** Features to add to the `anthropic-beta` header. */
  betas?: string[];
}

/** A request with the steps before one, and with that one too. The bodies are indented. */
export interface StepPreview {
  /** Its row. */
  number: number;
  before: FixedRequest;
  after: FixedRequest;
}

import type { SharedText } from "../common/rope.ts";
import type { Range } from "./views.ts";

/**
 * How much captured text a result holds.
 * - `none`: no prompt text.
 * - `safe`: dates, small counters, tool names and white space; the rest by length and kind.
 * - `full`: short excerpts, with what looks like a key, an address or a local path masked.
 * - `unmasked`: the same excerpts as they were captured. For the panel, and never for a file.
 */
export type Quoting = "none" | "safe" | "full" | "unmasked";

/** Captured text that a finding points at. Only report/quoting.ts turns it into words. */
export interface Captured {
  text: SharedText;
  /** The part that matters; all of it by default. */
  range?: Range;
  /** What it is known to be. That alone does not make it harmless. */
  is?: "volatile" | "tool-names" | "setting" | "error";
}

/** Our own words, and captured text. */
export type Quote = (string | Captured)[];

/** A place in a request's body, and the text on either side of a change there. */
export interface Place {
  path: (string | number)[];
  byte: number;
  excerpt?: Record<"lead" | "removed" | "added" | "trail", Captured>;
}

import type { SharedText } from "../../common/rope.ts";
import { partOf } from "../../common/rope.ts";
import { commonPrefix, commonSuffix, isSameText, placeOfText } from "../../common/text.ts";
import type { Block } from "../../read/prompt/block.ts";
import { MIN_GRAIN, sharedGrains } from "./grains.ts";

/** Up to this length a text has too few grains to be found by them, so it is searched for whole. */
const LONGEST_SEARCHED = 2000;

/** About how many characters two blocks have in common, wherever they stand. */
export function sharedLength(a: Block, b: Block): number {
  const prefix = commonPrefix(a.text, b.text);
  const ends = prefix + commonSuffix(a.text, b.text, prefix);
  const [short, long] = a.text.length <= b.text.length ? [a, b] : [b, a];
  if (short.text.length - ends < 2 * MIN_GRAIN && ends * 2 >= short.text.length) return ends;
  if (short.text.length < LONGEST_SEARCHED && placeOfText(long.text, short.text) >= 0) return short.text.length;
  return Math.max(ends, sharedGrains(a, b));
}

/** A passage this long is not found again by chance. */
const PASSAGE = 200;

/** Whether one text that holds the whole history lost a passage, kept all after it, and grew at its end. */
export function losesOldText(before: SharedText, after: SharedText): boolean {
  const start = commonPrefix(before, after);
  const end = before.length - commonSuffix(before, after, start);
  // What was kept is shorter than what stood there, so the search ends there too.
  const found = end - start > 2 * PASSAGE ? after.slice(start, end - 1).indexOf(before.slice(end - PASSAGE, end)) : -1;
  const kept = found + PASSAGE;
  return found >= 0 && isSameText(partOf(after, start, start + kept), partOf(before, end - kept, end));
}

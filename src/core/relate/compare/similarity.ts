import { MIN_GRAIN, sharedGrains } from "../../common/grains.ts";
import type { SharedText } from "../../common/rope.ts";
import { partOf } from "../../common/rope.ts";
import { commonPrefix, commonSuffix, isSameText, placeOfText } from "../../common/text.ts";
import type { Block } from "../../read/prompt/block.ts";
import { grainsOf } from "../../read/prompt/block.ts";

/** Up to this length a text has too few grains to be found by them, so it is searched for whole. */
const LONGEST_SEARCHED = 2000;

/** Two blocks are compared to see whether one is the other edited, and then again to see by how much. */
let last: { a: Block; b: Block; length: number } | undefined;

/** About how many characters two blocks have in common, wherever they stand. */
export function sharedLength(a: Block, b: Block): number {
  if (last?.a !== a || last.b !== b) last = { a, b, length: compare(a, b) };
  return last.length;
}

function compare(a: Block, b: Block): number {
  const prefix = commonPrefix(a.text, b.text);
  const ends = prefix + commonSuffix(a.text, b.text, prefix);
  const [short, long] = a.text.length <= b.text.length ? [a, b] : [b, a];
  if (short.text.length - ends < 2 * MIN_GRAIN && ends * 2 >= short.text.length) return ends;
  if (short.text.length < LONGEST_SEARCHED && placeOfText(long.text, short.text) >= 0) return short.text.length;
  return Math.max(ends, sharedGrains(grainsOf(a), grainsOf(b)));
}

/** A passage this long is not found again by chance. */
const PASSAGE = 200;
/** No turn is shorter than this. */
const LEAST_LOST = 8;

/** Whether one text that holds the whole history lost a passage, kept all after it, and grew at its end. */
export const losesOldText = (before: SharedText, after: SharedText): boolean => lostPassage(before, after) > 0;

/** The length of that passage, or 0. */
export function lostPassage(before: SharedText, after: SharedText): number {
  const start = commonPrefix(before, after);
  const end = before.length - commonSuffix(before, after, start);
  // Where the two read on in step, nothing was lost, and a search of all that follows is spared.
  const onward = after.slice(start + PASSAGE, start + 2 * PASSAGE);
  if (
    before.slice(start + PASSAGE - LEAST_LOST, start + 2 * PASSAGE + LEAST_LOST).includes(onward) &&
    end - start > 4 * PASSAGE
  )
    return 0;
  // What was kept is shorter than what stood there, so the search ends there too.
  const found = end - start > 2 * PASSAGE ? after.slice(start, end - 1).indexOf(before.slice(end - PASSAGE, end)) : -1;
  const kept = found + PASSAGE;
  return found >= 0 && isSameText(partOf(after, start, start + kept), partOf(before, end - kept, end))
    ? end - kept - start
    : 0;
}

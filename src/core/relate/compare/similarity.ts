import { getOrAdd } from "../../common/lists.ts";
import { commonPrefix, commonSuffix } from "../../common/text.ts";
import type { Block } from "../../read/prompt/block.ts";

/** A block's text in short runs, cut where the content says so: each run's hash, and its length. */
export type Grains = Map<number, number>;

const MIN_GRAIN = 40;
const known = new WeakMap<Block, Grains>();

export const grainsOf = (block: Block): Grains => getOrAdd(known, block, () => cut(block.text));

function cut(text: string): Grains {
  const grains: Grains = new Map();
  let start = 0;
  let rolling = 0;
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    rolling = ((rolling << 2) + Math.imul(code, 0x9e3779b1)) | 0;
    hash = Math.imul(hash ^ code, 0x01000193);
    if ((rolling >>> 25 === 0 && at - start >= MIN_GRAIN) || at === text.length - 1) {
      grains.set(hash >> 1, (grains.get(hash >> 1) ?? 0) + at + 1 - start);
      start = at + 1;
      hash = 0;
    }
  }
  return grains;
}

/** About how many characters two blocks have in common, wherever they stand. */
export function sharedLength(a: Block, b: Block): number {
  const prefix = commonPrefix(a.text, b.text);
  const ends = prefix + commonSuffix(a.text, b.text, prefix);
  const [short, long] = a.text.length <= b.text.length ? [a, b] : [b, a];
  if (short.text.length - ends < 2 * MIN_GRAIN && ends * 2 >= short.text.length) return ends;
  if (short.text.length < 2000 && long.text.includes(short.text)) return short.text.length;
  const others = grainsOf(long);
  let shared = 0;
  for (const [grain, length] of grainsOf(short)) shared += Math.min(length, others.get(grain) ?? 0);
  return Math.max(ends, shared);
}

/** A passage this long is not found again by chance. */
const PASSAGE = 200;

/** Whether one text that holds the whole history lost a passage, kept all after it, and grew at its end. */
export function losesOldText(before: string, after: string): boolean {
  const start = commonPrefix(before, after);
  const end = before.length - commonSuffix(before, after, start);
  const found = end - start > 2 * PASSAGE ? after.indexOf(before.slice(end - PASSAGE, end), start) : -1;
  const kept = found + PASSAGE - start;
  return found >= 0 && kept < end - start && after.slice(start, start + kept) === before.slice(end - kept, end);
}

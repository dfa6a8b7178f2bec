import { groupBy, nth, range } from "../../common/lists.ts";
import type { Block } from "../../read/prompt/block.ts";

/** Block `before` of the parent stands again as block `after`. */
export type Match = [before: number, after: number];

/** Pairs equal blocks of two ranges, each at most once. Among twins it prefers to read on in order. */
export function matchEqual(
  before: Block[],
  [from, to]: [number, number],
  after: Block[],
  [start, end]: [number, number],
): Match[] {
  if (from === to || start === end) return [];
  const places = groupBy(range(from, to), (place) => nth(before, place).id);
  const matches: Match[] = [];
  let last = -1;
  for (let at = start; at < end; at++) {
    const free = places.get(nth(after, at).id);
    if (!free?.length) continue;
    const onward = free.findIndex((place) => place > last);
    last = nth(free.splice(Math.max(0, onward), 1), 0);
    matches.push([last, at]);
  }
  return matches;
}

/** The longest run of matches that keeps its order. The others have moved. */
export function longestInOrder(matches: Match[]): Match[] {
  const tails: number[] = [];
  const previous: (number | undefined)[] = [];
  for (const [i, [before]] of matches.entries()) {
    let low = 0;
    for (let high = tails.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (nth(matches, nth(tails, middle))[0] < before) low = middle + 1;
      else high = middle;
    }
    previous[i] = tails[low - 1];
    tails[low] = i;
  }
  const kept: Match[] = [];
  for (let i = tails.at(-1); i !== undefined; i = previous[i]) kept.push(nth(matches, i));
  return kept.reverse();
}

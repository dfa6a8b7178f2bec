import { nth } from "../../common/lists.ts";
import { type Block, isFromModel, textWithoutIds } from "../../read/prompt/block.ts";
import type { Match } from "./match.ts";
import { sharedLength } from "./similarity.ts";

/** How far ahead to look for a block's edited form. */
const WINDOW = 12;

/** Whether `after` is `before`, edited. */
function isSameThing(before: Block, after: Block): boolean {
  if (before.kind !== after.kind || before.role !== after.role) return false;
  if (before.kind === "tool") return before.name === after.name;
  if (before.kind === "media") return true;
  const [id] = before.callIds;
  // Calls look much alike, so only an id or all the rest can tell that two are one.
  if (id !== undefined) return after.callIds.includes(id) || textWithoutIds(before) === textWithoutIds(after);
  return 2 * sharedLength(before, after) >= Math.min(before.text.length, after.text.length);
}

interface Gap {
  before: Block[];
  after: Block[];
  removed: number[];
  added: number[];
  /** Repeated content follows, so what stands in a block's place has replaced it. */
  enclosed: boolean;
  /** Where the parent's last turn starts. */
  lastTurn: number;
}

/** Among the blocks that a gap removes and adds, finds those that were edited rather than swapped for others. */
export function pairEdited({ before, after, removed, added, enclosed, lastTurn }: Gap): Match[] {
  const pairs: Match[] = [];
  let nextRemoved = 0;
  let nextAdded = 0;

  function pairByPlace(removedEnd: number, addedEnd: number): void {
    const places = removed.slice(nextRemoved, removedEnd);
    if (places.length !== addedEnd - nextAdded) return;
    const inPlace = places.map((place, i): Match => [place, nth(added, nextAdded + i)]);
    if (inPlace.every(([a, b]) => nth(before, a).role === nth(after, b).role && nth(before, a).kind !== "tool"))
      pairs.push(...inPlace);
  }

  for (const [i, place] of removed.entries()) {
    for (let j = nextAdded; j < Math.min(added.length, nextAdded + WINDOW); j++) {
      const candidate = nth(after, nth(added, j));
      // Past the answer to the parent's last turn lies a new turn, however alike it looks.
      if (place >= lastTurn && isFromModel(candidate)) break;
      if (!isSameThing(nth(before, place), candidate)) continue;
      pairByPlace(i, j);
      pairs.push([place, nth(added, j)]);
      nextRemoved = i + 1;
      nextAdded = j + 1;
      break;
    }
  }
  if (enclosed) pairByPlace(removed.length, added.length);
  return pairs;
}

import { flatMap, getOrAdd, nth, sum } from "../common/lists.ts";
import { joined, LONGEST_FLAT, partOf } from "../common/rope.ts";
import type { Range } from "../contract/views.ts";
import { tailRole } from "../providers/rules.ts";
import type { Block } from "../read/prompt/block.ts";
import { isFromModel, textBlock, withText } from "../read/prompt/block.ts";
import type { Draft, Item } from "../simulate/draft.ts";
import { sectionsOf, withSections } from "../simulate/draft.ts";
import type { Patch } from "./patch.ts";

const ID_ENDS = 2 ** 16;

interface Rewritten {
  /** What stays in the block's place: each a block, and the parts of the original that it holds. */
  stays: { block: Block; keep: Range[] }[];
  moved: string;
}

/** Gives the function that cuts blocks, and moves text to the end, as these patches say. */
export function textMover(patches: Patch[]): (draft: Draft) => Draft {
  if (!patches.some(({ moves, splits }) => moves ?? splits)) return (draft) => draft;
  const moves = flatMap(patches, (patch) => patch.moves ?? []);
  const splits = flatMap(patches, (patch) => patch.splits ?? []);
  const rewritten = new Map<number, Rewritten>();
  const maps = [...moves, ...splits];
  // Nearly every block is untouched, which the end of its id tells sooner than a map does.
  const ends = new Uint8Array(ID_ENDS);
  for (const map of maps) for (const id of map.keys()) ends[id & (ID_ENDS - 1)] = 1;
  const isTouched = ({ block: { id } }: Item) => ends[id & (ID_ENDS - 1)] === 1 && maps.some((map) => map.has(id));

  const isPinned = ({ block }: Item) => patches.some(({ toStart, moves }) => toStart && moves?.has(block.id));

  function rewrite(block: Block): Rewritten {
    const ranges = joinRanges(flatMap(moves, (map) => map.get(block.id) ?? []));
    const cut = flatMap(splits, (map) => map.get(block.id) ?? [])[0];
    const edges =
      ranges.length || cut === undefined
        ? [[0, ...ranges.flat(), block.text.length]]
        : [
            [0, cut],
            [cut, block.text.length],
          ];
    const stays = edges
      .map((edge) => flatMap(edge, (start, i): Range[] => (i % 2 ? [] : [[start, nth(edge, i + 1)]])))
      .map((keep) => ({ keep, block: withText(block, joined(keep.map((range) => partOf(block.text, ...range)))) }));
    return {
      stays: stays.filter(({ block }) => /\S/.test(block.text.slice(0, LONGEST_FLAT))),
      moved: ranges.map((range) => block.text.slice(...range).trim()).join("\n"),
    };
  }

  return (draft) => {
    const last = draft.items.at(-1)?.block;
    // Nothing may follow the start of an answer that the model is to finish.
    if (!last || (isFromModel(last) && last.kind === "text") || !draft.items.some(isTouched)) return draft;
    const [atStart, atEnd]: [Moved[], Moved[]] = [[], []];
    const [tools = [], system = [], messages = []] = sectionsOf(draft).map((items) =>
      !items.some(isTouched)
        ? items
        : flatMap(items, (item) => {
            if (!isTouched(item)) return item;
            const { stays, moved } = getOrAdd(rewritten, item.block.id, () => rewrite(item.block));
            const share = ({ length }: { length: number }) => (item.tokens * length) / item.block.text.length;
            if (moved) (isPinned(item) ? atStart : atEnd).push({ text: moved, tokens: share(moved) });
            return stays.map(({ block, keep }) => ({ ...item, block, keep, tokens: share(block.text) }));
          }),
    );
    const isPassing = draft.rules.bindsThinking && patches.some(({ passing }) => passing);
    const note = isPassing ? noteOf(atEnd, "system", "passing") : noteOf(atEnd, tailRole(draft.rules));
    const history = noteOf(atStart, "user").concat(messages, note);
    return {
      ...withSections(draft, [tools, system, history]),
      tail: atEnd.length ? 1 : 0,
      hasHalves: splits.length > 0,
    };
  };
}

/** What a block of its own adds to a text. */
const FRAME_TOKENS = 3;

interface Moved {
  text: string;
  tokens: number;
}

function noteOf(moved: Moved[], role: string, effect?: Block["effect"]): Item[] {
  const block = { ...textBlock(moved.map(({ text }) => text).join("\n"), role), effect };
  return moved.length
    ? [{ block, tokens: sum(moved, ({ tokens }) => tokens) + FRAME_TOKENS, origin: null, own: -1 }]
    : [];
}

/** In order, with those that touch made one. */
export function joinRanges(ranges: Range[]): Range[] {
  const all: Range[] = [];
  for (const [start, end] of ranges.filter(([start, end]) => start < end).sort((a, b) => a[0] - b[0])) {
    const last = all.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else all.push([start, end]);
  }
  return all;
}

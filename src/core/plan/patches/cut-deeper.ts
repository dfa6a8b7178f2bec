import { nth } from "../../common/lists.ts";
import { joined, partOf } from "../../common/rope.ts";
import { commonPrefix, placeOfText } from "../../common/text.ts";
import type { Range } from "../../contract/views.ts";
import type { Block } from "../../read/prompt/block.ts";
import { isFromUser, withText } from "../../read/prompt/block.ts";
import type { Edit } from "../../relate/compare/alignment.ts";
import type { Turn } from "../../relate/turn.ts";
import type { Draft } from "../../simulate/draft.ts";
import type { Billed } from "../bill.ts";
import type { Patch } from "../patch.ts";

/** Keeping more would cut again soon, and keeping less would leave the model little to go on. */
const KEPT = 0.5;
const SENTENCE =
  "When the history no longer fits, drop its older half in one step, and then leave its start alone until it is full again.";

/** The first edit of each request that trims its history. */
const trimOf = ({ alignment }: Turn, trims: Set<Edit>) => alignment?.edits.find((edit) => trims.has(edit));

/** Works out each request's cut from its parent's, and gives the patch that makes them. */
function cutting<Cut>(
  session: Billed[],
  cutOf: (turn: Turn, parents: Cut | undefined) => Cut | undefined,
  apply: (draft: Draft, cut: Cut) => Draft["items"],
): Patch {
  const cuts = new Map<Turn | null, Cut | undefined>();
  for (const { turn } of session) if (turn.continues) cuts.set(turn, cutOf(turn, cuts.get(turn.parent)));
  const rewrite = (draft: Draft) => {
    const cut = cuts.get(draft.turn);
    return cut ? { ...draft, items: apply(draft, cut) } : draft;
  };
  return { safe: false, sentence: SENTENCE, rewrite };
}

/** For a window that cannot grow: it drops more messages at once, and so more rarely. */
export const cutMessagesDeeper = (session: Billed[], trims: Set<Edit>): Patch =>
  cutting<Range>(
    session,
    (turn, parents) => {
      const { alignment, prompt, parent, tokens } = turn;
      const trim = trimOf(turn, trims);
      if (!alignment || !parent) return undefined;
      const kept = parents ? alignment.source.indexOf(parents[1]) : -1;
      if (parents && kept >= 0) return [Math.min(kept, trim?.after ?? parents[0]), kept];
      if (!trim) return undefined;
      const room = KEPT * (parent.tokens.total - nth(parent.tokens.at, trim.before));
      const questions = prompt.blocks.flatMap((block, i) =>
        i >= trim.after && opensTurn(block, prompt.blocks[i - 1]) ? i : [],
      );
      const from = questions.find((i) => tokens.total - nth(tokens.at, i) <= room) ?? questions.at(-1);
      return from === undefined ? undefined : [trim.after, from];
    },
    ({ items }, [start, end]) => items.filter(({ own }) => own < start || own >= end),
  );

/** A cut before the user's message parts no call from its result. */
const opensTurn = (block: Block, before: Block | undefined) => isFromUser(block) && before?.role !== "user";

/** A passage this long finds the place of a cut again in the next request. */
const ANCHOR = 200;

interface TextCut {
  index: number;
  range: Range;
  anchor: string;
}

/** The same for a history that is one text, which is cut at the ends of lines. */
export const cutTextDeeper = (session: Billed[], trims: Set<Edit>): Patch =>
  cutting<TextCut>(
    session,
    (turn, parents) => {
      const trim = trimOf(turn, trims);
      const index = trim?.after ?? parents?.index ?? -1;
      const [before, after] = [
        turn.parent?.prompt.blocks[trim?.before ?? index]?.text,
        turn.prompt.blocks[index]?.text,
      ];
      if (!before || !after) return undefined;
      const start = parents?.range[0] ?? after.slice(0, commonPrefix(before, after)).lastIndexOf("\n") + 1;
      const kept = parents ? placeOfText(partOf(after, start), parents.anchor) : -1;
      if (parents && kept >= 0) return { ...parents, index, range: [start, start + kept] };
      const middle = Math.max(start, after.length - Math.floor(KEPT * (before.length - start)));
      const end = middle + after.slice(middle).indexOf("\n") + 1;
      return trim && end > middle ? { index, range: [start, end], anchor: after.slice(end, end + ANCHOR) } : undefined;
    },
    ({ items }, { index, range: [start, end] }) =>
      items.map((item) => {
        if (item.own !== index || item.keep || start === end) return item;
        const { text } = item.block;
        const keep: Range[] = [
          [0, start],
          [end, text.length],
        ];
        const block = withText(item.block, joined(keep.map((range) => partOf(text, ...range))));
        return { ...item, block, keep, tokens: (item.tokens * block.text.length) / text.length };
      }),
  );

import { textBlock } from "../../read/prompt/block.ts";
import type { Draft, Item } from "../../simulate/draft.ts";
import { sectionsOf, withSections } from "../../simulate/draft.ts";
import type { Patcher } from "../patch.ts";
import { turnsOf } from "../patch.ts";

/** Makes a side call its parent's request, followed by what is its own: the newer turns, then its instructions. */
export const sharePrefix: Patcher = ({ members }) => {
  const calls = turnsOf(members);
  function rewrite(draft: Draft, parent: Draft | undefined): Draft {
    const source = draft.turn.alignment?.source;
    if (!parent || !source || !calls.has(draft.turn)) return draft;
    const [tools, system, history] = sectionsOf(parent).map((items) => items.map((item) => ({ ...item, own: -1 })));
    const [, instructions, messages] = sectionsOf(draft);
    const isOwn = ({ own }: Item) => (source[own] ?? -1) < 0;
    const newer = messages.slice(messages.findLastIndex((item) => !isOwn(item)) + 1);
    const notes = instructions
      .filter(isOwn)
      .map((item) => ({ ...item, block: textBlock(item.block.text, "user"), origin: null, keep: undefined }));
    const shared = history?.slice(0, history.length - parent.tail) ?? [];
    return { ...withSections(draft, [tools ?? [], system ?? [], [...shared, ...newer, ...notes]]), tail: 0 };
  }
  return [{ safe: false, rewrite }];
};

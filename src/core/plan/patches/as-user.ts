import { getOrAdd } from "../../common/lists.ts";
import type { Block } from "../../read/prompt/block.ts";
import { textBlock } from "../../read/prompt/block.ts";
import type { Item } from "../../simulate/draft.ts";
import { sectionsOf, withSections } from "../../simulate/draft.ts";
import type { Patcher } from "../patch.ts";
import { forAgents, turnsOf } from "../patch.ts";

const isNote = ({ block }: Item) => block.role === "system" || block.role === "developer";

/** Sends the system messages that stand among the turns as the user's. */
export const asUser: Patcher = (problem) => {
  const blocks = new Map<Block, Block>();
  const spoken = (item: Item): Item => ({
    ...item,
    block: getOrAdd(blocks, item.block, () => textBlock(item.block.text, "user")),
    origin: null,
    keep: undefined,
  });
  const rewrite = forAgents(problem, (draft) => {
    const [tools, system, messages] = sectionsOf(draft);
    return withSections(draft, [tools, system, messages.map((item) => (isNote(item) ? spoken(item) : item))]);
  });
  return [{ safe: false, rewrite, mends: turnsOf(problem.members) }];
};

import type { Turn } from "../../relate/turn.ts";
import type { Draft, Item } from "../../simulate/draft.ts";
import { draftOf, sectionsOf, withSections } from "../../simulate/draft.ts";
import type { Patcher } from "../patch.ts";
import { forAgents, parentInFormat, turnsOf } from "../patch.ts";

const byName = (a: Item, b: Item) => ((a.block.name ?? "") < (b.block.name ?? "") ? -1 : 1);

export const sortTools: Patcher = (problem) => [
  {
    safe: true,
    rewrite: forAgents(problem, (draft) =>
      withSections(
        draft,
        sectionsOf(draft).map((items, i) => (i ? items : items.sort(byName))),
      ),
    ),
  },
];

/** Every request that is related to one at fault gets all the tools that any of them has, as each was first defined. */
export const keepTools: Patcher = ({ members }, session) => {
  const atFault = turnsOf(members);
  const toolsOf = new Map<Turn | null, Map<string | null, Item>>();
  const changing = new Set<Map<string | null, Item>>();
  for (const { turn } of session) {
    const tools =
      ((turn.agent === turn.parent?.agent || atFault.has(turn)) && toolsOf.get(parentInFormat(turn))) ||
      new Map<string | null, Item>();
    for (const item of sectionsOf(draftOf(turn))[0])
      if (!tools.has(item.block.name)) tools.set(item.block.name, { ...item, own: -1 });
    toolsOf.set(turn, tools);
    if (atFault.has(turn)) changing.add(tools);
  }
  const rewrite = (draft: Draft) => {
    const tools = toolsOf.get(draft.turn);
    return tools && changing.has(tools) ? withSections(draft, sectionsOf(draft).with(0, [...tools.values()])) : draft;
  };
  return [{ safe: false, rewrite }];
};

import { chain } from "../common/hash.ts";
import { getOrAdd } from "../common/lists.ts";
import { measure } from "../common/measure.ts";
import type { Block } from "../read/prompt/block.ts";
import { rangeOf } from "../read/prompt/prompt.ts";
import { volatileKinds } from "./compare/excerpt.ts";
import { withoutVolatileValues } from "./compare/volatile.ts";
import type { Turn } from "./turn.ts";

const known = new WeakMap<Block, number>();
const steadyId = (block: Block) => getOrAdd(known, block, () => measure(withoutVolatileValues(String(block.text))).id);

/** A section keeps its parent's version while only volatile values change in it. */
export function versionOf(
  { prompt, parent, alignment }: Pick<Turn, "prompt" | "parent" | "alignment">,
  section: "system" | "tools",
): number | null {
  const [start, end] = rangeOf(prompt, section);
  if (start === end) return null;
  const steady = alignment?.edits.every(
    (edit) => edit.section !== section || volatileKinds(alignment, edit).every(Boolean),
  );
  return (steady ? parent?.versions[section] : null) ?? prompt.blocks.slice(start, end).map(steadyId).reduce(chain, 0);
}

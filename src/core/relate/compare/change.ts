import type { Node } from "../../common/json/tree.ts";
import { offsetIn, pathOf } from "../../common/json/tree.ts";
import { nth } from "../../common/lists.ts";
import { utf8Length } from "../../common/measure.ts";
import { partOf } from "../../common/rope.ts";
import { commonPrefix, isSameText } from "../../common/text.ts";
import type { Place } from "../../contract/quote.ts";
import type { Spelling } from "../../read/prompt/block.ts";
import type { Leaf } from "../../read/prompt/leaves.ts";
import { type Prompt, rangeOf } from "../../read/prompt/prompt.ts";
import type { Alignment, Edit } from "./alignment.ts";
import { excerptOf } from "./excerpt.ts";

type Location = Omit<Place, "excerpt">;

export const placeOfEdit = (alignment: Alignment, edit: Edit): Place => ({
  ...locateEdit(alignment, edit),
  excerpt: excerptOf(alignment, edit),
});

/** Where an edit stands in the body that was sent. */
function locateEdit({ before, after }: Alignment, edit: Edit): Location {
  const [start, end] = rangeOf(after, edit.section);
  const block = edit.after < end ? after.blocks[edit.after] : undefined;
  // A system prompt that stood among the messages has no field of its own to point at.
  const wasMessage = edit.section === "system" && !before.body.has(...(before.layout.system?.keys ?? []));
  if (!block) return endOfSection(after, wasMessage ? { ...edit, section: "messages" } : edit, start < end);
  // An unrelated block may still open with the same words, and the cache reads those.
  const other = before.blocks[edit.before];
  const comparable = edit.type === "edited" || (edit.branch && other?.role === block.role && other.kind === block.kind);
  const { node } = block.spelling();
  const spot =
    comparable && other ? firstDifference(other.spelling(), block.spelling()) : node && { node, offset: node.offset };
  return spot ? locate(after, edit.after, spot) : startOfSection(after, edit);
}

interface Spot {
  node: Node;
  offset: number;
}

function firstDifference(before: Spelling, after: Spelling): Spot | null {
  const index = after.leaves.findIndex(
    (leaf, i) => leaf.node.type !== before.leaves[i]?.node.type || !isSameText(leaf.text, before.leaves[i].text),
  );
  const leaf = after.leaves[index];
  if (!leaf) return after.node && { node: after.node, offset: after.node.offset + after.node.length - 1 };
  return { node: leaf.node, offset: offsetInLeaf(leaf, before.leaves[index]) };
}

function offsetInLeaf({ type, text, node, offset }: Leaf, other: Leaf | undefined): number {
  if (type === "label" || !other || other.type === "label" || other.node.type !== node.type) return offset;
  return offsetIn(node, commonPrefix(other.text, text));
}

function locate(prompt: Prompt, block: number, { node, offset }: Spot): Location {
  const index = nth(prompt.pieceOf, block);
  const { lead, value } = nth(prompt.body.pieces, index);
  return {
    path: [...prompt.body.pathTo(index), ...pathOf(node)],
    byte: prompt.body.bytesBefore(index) + utf8Length(lead) + utf8Length(partOf(value, 0, offset)),
  };
}

/** Where removed content stood, when nothing of its section follows it. */
function endOfSection(prompt: Prompt, edit: Edit, hasBlocks: boolean): Location {
  const node = hasBlocks ? nth(prompt.blocks, edit.after - 1).spelling().node : null;
  if (!node) return startOfSection(prompt, edit);
  const last = locate(prompt, edit.after - 1, { node, offset: node.offset + node.length });
  const path = last.path.at(-1) === "content" ? last.path.slice(0, -1) : last.path;
  const index = path.at(-1);
  return typeof index === "number" ? { ...last, path: path.with(-1, index + 1) } : last;
}

/** For a section that is empty or held by the provider: its own place, or else that of the history. */
function startOfSection({ body, layout }: Prompt, { section }: Edit): Location {
  const keys = layout[section]?.keys ?? [];
  const member = body.member(...keys, ...(layout.messages?.keys ?? []));
  const piece = member && body.pieces[member.first];
  const lead = piece && member.first < member.end ? utf8Length(piece.lead) : 0;
  return { path: [keys[0] ?? member?.key ?? ""], byte: body.bytesBefore(member?.first ?? 0) + lead };
}

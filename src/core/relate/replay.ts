import { tryParse } from "../common/json/scan.ts";
import { sortedJson } from "../common/json/sorted.ts";
import { child, spellingOf } from "../common/json/tree.ts";
import { nth } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import type { Block } from "../read/prompt/block.ts";
import { textBlock } from "../read/prompt/block.ts";
import type { Alignment } from "./compare/alignment.ts";
import { sharedLength } from "./compare/similarity.ts";

/** A block of the last answer that is sent back otherwise than the model gave it. */
export interface Replay {
  index: number;
  differs: "key-order" | "text";
}

/** With less in common than this, the block is not that answer. */
const LEAST_ALIKE = 0.8;

export function replayOf({ reply: { answer } }: Call, { before, after, edits }: Alignment): Replay | undefined {
  if (!answer || edits.length) return undefined;
  const given = withoutSpace(answer);
  for (let index = before.blocks.length; after.blocks[index]?.role === "assistant"; index++) {
    const block = nth(after.blocks, index);
    const sent = block.kind === "call" ? argumentsOf(block) : block.kind === "text" ? String(block.text) : undefined;
    if (sent === undefined || given.includes(withoutSpace(sent))) continue;
    const isSameJson = (call: string) =>
      sortedJson(tryParse(call.slice(call.indexOf(" "))) ?? null) === sortedJson(tryParse(sent) ?? sent);
    if (block.kind === "call" && answer.split("\n→ ").some(isSameJson)) return { index, differs: "key-order" };
    if (block.kind === "text" && sharedLength(block, textBlock(answer, block.role)) > LEAST_ALIKE * sent.length)
      return { index, differs: "text" };
  }
  return undefined;
}

const withoutSpace = (text: string) => text.replace(/\s/g, "");

function argumentsOf(block: Block): string | undefined {
  const { node } = block.spelling();
  const found = node && (child(node, "function", "arguments") ?? child(node, "arguments") ?? child(node, "input"));
  return found?.type === "string" ? found.value : found ? spellingOf(found) : undefined;
}

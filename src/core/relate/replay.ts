import { tryParse } from "../common/json/scan.ts";
import { sortedJson } from "../common/json/sorted.ts";
import type { Node } from "../common/json/tree.ts";
import { child, spellingOf } from "../common/json/tree.ts";
import { nth } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import { CALL_MARK } from "../read/formats/format.ts";
import type { Block } from "../read/prompt/block.ts";
import { textBlock } from "../read/prompt/block.ts";
import type { Alignment } from "./compare/alignment.ts";
import { sharedLength } from "./compare/similarity.ts";

/** A block of the last answer that is sent back otherwise than the model gave it. */
export interface Replay {
  index: number;
  differs: "key-order" | "text";
  /** The text or the arguments in the request, and the same as the model gave them. */
  sent: Node;
  given: string;
}

/** With less in common than this, the block is not that answer. */
const LEAST_ALIKE = 0.8;

export function replayOf(
  { reply: { answer, thoughtLength = 0 } }: Call,
  { before, after, edits }: Alignment,
): Replay | undefined {
  if (!answer || edits.length) return undefined;
  const whole = withoutSpace(answer);
  for (let index = before.blocks.length; after.blocks[index]?.role === "assistant"; index++) {
    const block = nth(after.blocks, index);
    const sent = nodeOf(block);
    const text = sent?.type === "string" ? sent.value : sent && spellingOf(sent);
    if (!sent || !text || whole.includes(withoutSpace(text))) continue;
    const [said = "", ...calls] = answer.slice(thoughtLength).split(CALL_MARK);
    if (block.kind === "text") {
      if (isReformatted(text, said) || sharedLength(block, textBlock(said, block.role)) > LEAST_ALIKE * text.length)
        return { index, differs: "text", sent, given: said };
    } else {
      const given = calls
        .map((call) => call.slice(call.indexOf(" ") + 1))
        .find((args) => sortedJson(tryParse(args) ?? null) === sortedJson(tryParse(text) ?? text));
      if (given) return { index, differs: "key-order", sent, given };
    }
  }
  return undefined;
}

const withoutSpace = (text: string) => text.replace(/\s/g, "");

/** Markup that is stripped or added changes every line, and no word. */
function isReformatted(sent: string, said: string): boolean {
  const [a, b] = [sent, said].map((text) => text.replace(/[^\p{L}\p{N}]/gu, ""));
  return a !== "" && a === b;
}

/** Where a block holds what the model generated. */
function nodeOf(block: Block): Node | undefined {
  const { node } = block.spelling();
  if (!node) return undefined;
  if (block.kind === "text") return node.type === "string" ? node : child(node, "text");
  return block.kind === "call"
    ? (child(node, "function", "arguments") ?? child(node, "arguments") ?? child(node, "input"))
    : undefined;
}

import { tryParse } from "../../common/json/scan.ts";
import { sortedJson } from "../../common/json/sorted.ts";
import type { Node } from "../../common/json/tree.ts";
import { spellingOf } from "../../common/json/tree.ts";
import type { Block } from "../../read/prompt/block.ts";
import { capitalised, contentCause, newBlock, oldBlock, placeOf, toolName } from "./content.ts";
import { reasoningDropped } from "./reasoning-dropped.ts";

const OBJECT_START = /\{\s*"/;

const JSON_START = /^\s*[{[]/;
/** JSON begins within this many characters of a text. */
const OPENING = 100;

const withoutSpace = (text: string) => text.replace(/\s/g, "");

/** The block with all its JSON in one key order, whether that JSON is structure or stands in a string. */
function inSortedOrder(block: Block): string {
  let sorted = "";
  let inside: Node | undefined;
  for (const { text: shared, node } of block.spelling().leaves) {
    const text = String(shared);
    if (inside) {
      if (node === inside) inside = undefined;
      continue;
    }
    if (text === "{" && node.type === "object") inside = node;
    const value = inside
      ? tryParse(spellingOf(inside))
      : JSON_START.test(text) && OBJECT_START.test(text)
        ? tryParse(text)
        : undefined;
    sorted += value === undefined ? text : sortedJson(value);
  }
  return sorted;
}

export const keyOrder = contentCause({
  id: "key-order",
  givesWayTo: [reasoningDropped],
  claims(edit, evidence) {
    if (edit.type !== "edited") return false;
    const [before, after] = [oldBlock(evidence, edit), newBlock(evidence, edit)];
    return (
      before.spelling().leaves.some(({ text }) => JSON_START.test(text.slice(0, OPENING))) &&
      OBJECT_START.test(String(before.text)) &&
      inSortedOrder(before) === inSortedOrder(after) &&
      withoutSpace(String(before.text)) !== withoutSpace(String(after.text))
    );
  },
  describe: ([edit], evidence) => ({
    title: "JSON key order changed",
    what: `${capitalised(placeOf(evidence, edit))} holds the same JSON as before, with its keys in another order or spelling.`,
    quote: newBlock(evidence, edit).name ? [toolName(newBlock(evidence, edit))] : undefined,
    fix:
      edit.section === "tools"
        ? "Serialise schemas in one fixed key order; maps in Go, Swift and some databases do not keep it."
        : "Replay tool arguments and results exactly as they were first sent, without parsing and serialising them again.",
  }),
});

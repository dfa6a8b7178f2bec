import { plural } from "../../common/words.ts";
import { textWithoutIds } from "../../read/prompt/block.ts";
import { contentCause, newBlock, oldBlock, quoteOf } from "./content.ts";

export const idsChanged = contentCause({
  id: "ids-changed",
  claims: (edit, scene) =>
    edit.type === "edited" &&
    oldBlock(scene, edit).callIds.length > 0 &&
    textWithoutIds(oldBlock(scene, edit)) === textWithoutIds(newBlock(scene, edit)),
  explain: (edits, scene) => ({
    title: "Tool-call ids changed",
    what: `Tool-call ids were made anew in ${plural(edits.length, "earlier block")}.`,
    quote: quoteOf(scene, edits[0]),
    fix: "Store each tool call's id with the history and replay it; do not generate ids when rebuilding the prompt.",
  }),
});

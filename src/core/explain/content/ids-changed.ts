import { plural } from "../../common/words.ts";
import { textWithoutIds } from "../../read/prompt/block.ts";
import { contentCause, newBlock, oldBlock, quoteOf } from "./content.ts";
import { mediaChanged } from "./media-changed.ts";

export const idsChanged = contentCause({
  id: "ids-changed",
  givesWayTo: [mediaChanged],
  claims: (edit, evidence) =>
    edit.type === "edited" &&
    oldBlock(evidence, edit).callIds.length > 0 &&
    textWithoutIds(oldBlock(evidence, edit)) === textWithoutIds(newBlock(evidence, edit)),
  describe: (edits, evidence) => ({
    title: "Tool-call ids changed",
    what: `Tool-call ids were made anew in ${plural(edits.length, "earlier block")}.`,
    quote: quoteOf(evidence, edits[0]),
    fix: "Store each tool call's id with the history and replay it; do not generate ids when rebuilding the prompt.",
  }),
});

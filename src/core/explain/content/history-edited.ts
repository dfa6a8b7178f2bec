import { isFromModel } from "../../read/prompt/block.ts";
import { capitalised, contentCause, placeOf, quoteOf } from "./content.ts";

export const historyEdited = contentCause({
  id: "history-edited",
  claims: () => true,
  explain([edit], scene) {
    const isLast = edit.type === "edited" && !scene.alignment.after.blocks.slice(edit.after).some(isFromModel);
    return {
      title: isLast ? "Repeated block edited" : "History edited",
      what: isLast
        ? "One block holds both repeated text and text that varies."
        : `${capitalised(placeOf(scene, edit))} was ${edit.type === "removed" ? "removed or replaced" : "edited"}.`,
      quote: quoteOf(scene, edit),
      fix: isLast
        ? "Split it: send the repeated text as a block of its own, ahead of what varies, and put any breakpoint on that block."
        : "Store messages exactly as they were sent and only append; send a correction as a new message.",
    };
  },
});

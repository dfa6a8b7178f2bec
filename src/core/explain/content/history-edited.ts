import type { Alignment, Edit } from "../../relate/compare/alignment.ts";
import { isInHistory } from "../../relate/compare/alignment.ts";
import { capitalised, contentCause, placeOf, quoteOf } from "./content.ts";

const isLastTurn = (alignment: Alignment, edit: Edit) => edit.type === "edited" && !isInHistory(alignment, edit);

export const historyEdited = contentCause({
  id: "history-edited",
  family: "edit",
  givesWayTo: ["content"],
  claims: ({ section }) => section === "messages",
  details: ([edit], { alignment }) =>
    isLastTurn(alignment, edit) ? { subject: "last turn", remedies: ["move-to-end"] } : {},
  describe([edit], evidence) {
    const isLast = isLastTurn(evidence.alignment, edit);
    return {
      title: isLast ? "Repeated block edited" : "History edited",
      what: isLast
        ? "One block holds both repeated text and text that varies."
        : `${capitalised(placeOf(evidence, edit))} was ${edit.type === "removed" ? "removed or replaced" : "edited"}.`,
      quote: quoteOf(evidence, edit),
      fix: isLast
        ? "Split it: send the repeated text as a block of its own, ahead of what varies, and put any breakpoint on that block."
        : "Store messages exactly as they were sent and only append; send a correction as a new message.",
    };
  },
});

import { nth } from "../../common/lists.ts";
import { isFromModel, isFromUser } from "../../read/prompt/block.ts";
import type { Alignment, Edit } from "../../relate/compare/alignment.ts";
import { isInHistory } from "../../relate/compare/alignment.ts";
import { tokensBefore } from "../../relate/tokens.ts";
import { capitalised, contentCause, placeOf, quoteOf } from "./content.ts";

const isLastTurn = (alignment: Alignment, edit: Edit) => edit.type === "edited" && !isInHistory(alignment, edit);

/** The request ends on the edited message, and drops the answer that it once had. */
const isUsersEdit = (alignment: Alignment, edit: Edit) =>
  isLastTurn(alignment, edit) &&
  edit.before < alignment.turns[0].last &&
  isFromUser(nth(alignment.after.blocks, edit.after));

export const historyEdited = contentCause({
  id: "history-edited",
  family: "edit",
  givesWayTo: ["content"],
  claims: (edit, { turn, alignment, shortfall }) =>
    edit.section === "messages" &&
    // With no usage to show a loss, a change near the very end is not worth predicting one.
    (turn.usage !== null ||
      !isLastTurn(alignment, edit) ||
      turn.repeated - tokensBefore(turn, alignment, edit) > shortfall),
  details([edit], { alignment, turn }) {
    if (isUsersEdit(alignment, edit)) return { subject: "user", remedies: [] };
    // Where there is a conversation before it, a last message that differs may be a question put another way.
    return isLastTurn(alignment, edit)
      ? { subject: "last turn", remedies: ["move-to-end"], harmlessOnce: turn.prompt.blocks.some(isFromModel) }
      : {};
  },
  describe([edit], evidence) {
    if (isUsersEdit(evidence.alignment, edit))
      return {
        title: "Message edited and sent again",
        what: "An earlier message was edited, and the conversation went on from there.",
        quote: quoteOf(evidence, edit),
        fix: "That is what a user does, and no fault of the app.",
      };
    const separate =
      evidence.turn.call.rules.entries === "breakpoints"
        ? "Split it: send the repeated text as a block of its own, ahead of what varies, and put a breakpoint on that block."
        : "Put all the repeated text first in that block, and what varies at its end.";
    const isLast = isLastTurn(evidence.alignment, edit);
    return {
      title: isLast ? "Repeated block edited" : "History edited",
      what: isLast
        ? "One block holds both repeated text and text that varies."
        : `${capitalised(placeOf(evidence, edit))} was ${edit.type === "removed" ? "removed or replaced" : "edited"}.`,
      quote: quoteOf(evidence, edit),
      fix: isLast
        ? separate
        : "Store messages exactly as they were sent and only append; send a correction as a new message.",
    };
  },
});

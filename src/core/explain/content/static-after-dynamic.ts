import { sum } from "../../common/lists.ts";
import { count } from "../../common/words.ts";
import { isFromModel } from "../../read/prompt/block.ts";
import { spansOfEdit, textsOf } from "../../relate/compare/excerpt.ts";
import { losesOldText } from "../../relate/compare/similarity.ts";
import { tokensBefore } from "../../relate/tokens.ts";
import { contentCause } from "./content.ts";
import { historyPruned } from "./history-pruned.ts";

/** A change of more characters than this is other content, and no edit of the same. */
const PARAGRAPH = 300;

export const staticAfterDynamic = contentCause({
  id: "static-after-dynamic",
  remedies: ["move-to-end"],
  givesWayTo: [historyPruned],
  claims(edit, { turn, alignment, shortfall }) {
    const { before, after } = alignment;
    // Both requests are still on this turn: it is asked again, not remembered wrongly.
    const sameTurn =
      !before.blocks.slice(edit.before).some(isFromModel) && !after.blocks.slice(edit.after).some(isFromModel);
    // In the system prompt a small edit is an edit; only retrieved context and the like vary by the paragraph.
    const varies =
      edit.section === "messages" ||
      (edit.section === "system" &&
        sum(spansOfEdit(alignment, edit), ({ before: [from, to] }) => to - from) > PARAGRAPH);
    return (
      varies &&
      !(edit.section === "messages" && edit.type === "edited" && losesOldText(...textsOf(alignment, edit))) &&
      sameTurn &&
      turn.repeated - tokensBefore(turn, alignment, edit) > shortfall
    );
  },
  describe: ([edit], { turn, alignment }) => ({
    title: "Fixed text after varying text",
    what: `About ${count(turn.repeated - tokensBefore(turn, alignment, edit))} repeated tokens follow the part that varies.`,
    fix: `Put the repeated content first${turn.call.rules.entries === "breakpoints" ? ", with a breakpoint at its end," : ""} and the part that varies last.`,
  }),
});

import { isInHistory, isShortened } from "../../relate/compare/alignment.ts";
import { textsOf } from "../../relate/compare/excerpt.ts";
import { losesOldText } from "../../relate/compare/similarity.ts";
import { contentCause, gapOf } from "./content.ts";
import { historyReordered } from "./history-reordered.ts";

/** A window may pin the opening of a conversation and slide behind it. */
const PINNED = 3;

export const historyTrimmed = contentCause({
  id: "history-trimmed",
  givesWayTo: [historyReordered],
  remedies: ["keep-history"],
  claims(edit, evidence) {
    const { alignment } = evidence;
    if (edit.section !== "messages" || edit.type === "added") return false;
    if (edit.type === "edited" && !isInHistory(alignment, edit)) return losesOldText(...textsOf(alignment, edit));
    const gap = gapOf(evidence, edit);
    const kept = (gap[0]?.before ?? 0) - alignment.before.systemEnd;
    // A window that is measured in characters cuts into its oldest message.
    return (
      (kept === 0 || (kept <= PINNED && gap.length > 1)) &&
      gap.every((one) => one.type === "removed" || (one === gap.at(-1) && isShortened(alignment, one)))
    );
  },
  describe: () => ({
    title: "Oldest turns dropped",
    what: "The oldest part of the history was dropped, which shifts all that follows.",
    fix: "Let the history grow, and trim it in one large step when it nears the limit, instead of sliding a window every turn.",
  }),
});

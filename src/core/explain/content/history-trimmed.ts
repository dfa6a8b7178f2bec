import { plural } from "../../common/words.ts";
import { contentCause, gapOf } from "./content.ts";
import { historyReordered } from "./history-reordered.ts";

/** A window may pin the opening of a conversation and slide behind it. */
const PINNED = 3;

export const historyTrimmed = contentCause({
  id: "history-trimmed",
  givesWayTo: [historyReordered],
  remedies: ["keep-history"],
  claims(edit, evidence) {
    if (edit.section !== "messages" || edit.type !== "removed") return false;
    const gap = gapOf(evidence, edit);
    const kept = (gap[0]?.before ?? 0) - evidence.alignment.before.systemEnd;
    return (kept === 0 || (kept <= PINNED && gap.length > 1)) && gap.every(({ type }) => type === "removed");
  },
  describe: (edits) => ({
    title: "Oldest turns dropped",
    what: `The oldest ${plural(edits.length, "block")} of the history ${edits.length === 1 ? "was" : "were"} dropped, which shifts all that follows.`,
    fix: "Let the history grow, and trim it in one large step when it nears the limit, instead of sliding a window every turn.",
  }),
});

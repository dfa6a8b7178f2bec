import { plural } from "../../common/words.ts";
import { compactionOf } from "../../relate/compare/compaction.ts";
import { contentCause } from "./content.ts";

export const historyCompacted = contentCause({
  id: "history-compacted",
  remedies: [],
  claims: (edit, { alignment }) => compactionOf(alignment).has(edit),
  describe: (edits) => ({
    title: "History compacted",
    what: `A summary replaced ${plural(edits.filter(({ type, section }) => type !== "added" && section === "messages").length, "old block")}, so the turns after it are cached anew.`,
    fix: "One miss for each compaction is its price; compact rarely, and keep tools and system prompt unchanged through it.",
  }),
});

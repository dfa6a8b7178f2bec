import { plural } from "../../common/words.ts";
import { contentCause, gapOf, inQuotes, newBlock } from "./content.ts";
import { historyTrimmed } from "./history-trimmed.ts";

export const historyInserted = contentCause({
  id: "history-inserted",
  givesWayTo: [historyTrimmed],
  claims: (edit, evidence) =>
    edit.type === "added" &&
    edit.section === "messages" &&
    !gapOf(evidence, edit).some(({ type }) => type === "removed"),
  describe: (edits, evidence) => ({
    title: "Message inserted",
    what: `${plural(edits.length, "block")} ${edits.length === 1 ? "was" : "were"} inserted into history that had already been sent.`,
    quote: inQuotes(newBlock(evidence, edits[0]).text),
    fix: "Append new context at the end of the conversation instead.",
  }),
});

import { plural } from "../../common/words.ts";
import { contentCause, gapOf, inQuotes, newBlock } from "./content.ts";

export const historyInserted = contentCause({
  id: "history-inserted",
  claims: (edit, scene) =>
    edit.type === "added" && edit.section === "messages" && !gapOf(scene, edit).some(({ type }) => type === "removed"),
  explain: (edits, scene) => ({
    title: "Message inserted",
    what: `${plural(edits.length, "block")} ${edits.length === 1 ? "was" : "were"} inserted into history that had already been sent.`,
    quote: inQuotes(newBlock(scene, edits[0]).text),
    fix: "Append new context at the end of the conversation instead.",
  }),
});

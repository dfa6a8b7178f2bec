import { volatileKinds } from "../../relate/compare/excerpt.ts";
import { blockOfEdit, contentCause, quoteOf, tailOf } from "./content.ts";

export const systemEdited = contentCause({
  id: "system-edited",
  remedies: ["move-to-end"],
  family: "edit",
  givesWayTo: ["content"],
  claims: (edit, evidence) => edit.section === "system" && blockOfEdit(evidence, edit).kind !== "tool",
  describe: ([edit], evidence) => ({
    title: "System prompt edited",
    what: "The system prompt was edited.",
    quote: quoteOf(evidence, edit, Math.max(0, volatileKinds(evidence.alignment, edit).indexOf(null))),
    fix: `Keep the system prompt fixed for a conversation, and send what changes, such as memory or state, in ${tailOf(evidence)}.`,
  }),
});

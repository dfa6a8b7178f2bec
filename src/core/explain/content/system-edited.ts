import { volatileKinds } from "../../relate/compare/excerpt.ts";
import { contentCause, quoteOf } from "./content.ts";

export const systemEdited = contentCause({
  id: "system-edited",
  remedies: ["move-to-end"],
  family: "edit",
  givesWayTo: ["content"],
  claims: ({ section }) => section === "system",
  describe: ([edit], evidence) => ({
    title: "System prompt edited",
    what: "The system prompt was edited.",
    quote: quoteOf(evidence, edit, Math.max(0, volatileKinds(evidence.alignment, edit).indexOf(null))),
    fix: "Keep the system prompt fixed for a conversation, and append what changes, such as memory or state, as a new message.",
  }),
});

import { contentCause, quoteOf } from "./content.ts";
import { volatileKinds } from "./volatile-value.ts";

export const systemEdited = contentCause({
  id: "system-edited",
  claims: ({ section }) => section === "system",
  explain: ([edit], scene) => ({
    title: "System prompt edited",
    what: "The system prompt was edited.",
    quote: quoteOf(scene, edit, Math.max(0, volatileKinds(scene, edit).indexOf(null))),
    fix: "Keep the system prompt fixed for a conversation, and append what changes, such as memory or state, as a new message.",
  }),
});

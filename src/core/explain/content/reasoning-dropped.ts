import { textsOf } from "../../relate/compare/excerpt.ts";
import { blockOfEdit, contentCause, differsOnlyIn } from "./content.ts";
import { idsChanged } from "./ids-changed.ts";

/** Open models think inside the answer, between tags. */
const THINK_TAG = /^\s*<(think|thinking)>[\s\S]*?<\/\1>/;
const lostThinkTag = (before: string, after: string): boolean =>
  THINK_TAG.test(before) && before.replace(THINK_TAG, "").trim() === after.trim();

export const reasoningDropped = contentCause({
  id: "reasoning-dropped",
  givesWayTo: [idsChanged],
  claims: (edit, evidence) =>
    (edit.twin === undefined && blockOfEdit(evidence, edit).kind === "reasoning") ||
    (textsOf(evidence.alignment, edit).some((text) => text.includes("[signature")) &&
      differsOnlyIn(evidence, edit, ({ type }) => type === "signature")) ||
    lostThinkTag(...textsOf(evidence.alignment, edit)),
  describe: ([edit]) => ({
    title: "Reasoning dropped",
    what:
      edit.type === "added"
        ? "Reasoning that the request before left out is replayed again."
        : "Reasoning that was sent before is no longer replayed as it was.",
    fix: "Replay every reasoning block and signature unchanged, in every request.",
  }),
});

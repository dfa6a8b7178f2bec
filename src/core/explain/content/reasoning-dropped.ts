import { textsOf } from "../../relate/compare/excerpt.ts";
import { contentCause, differsOnlyIn, oldBlock } from "./content.ts";
import { idsChanged } from "./ids-changed.ts";

/** Open models think inside the answer, between tags. */
const THINK_TAG = /^\s*<(think|thinking)>[\s\S]*?<\/\1>/;
const lostThinkTag = (before: string, after: string): boolean =>
  THINK_TAG.test(before) && before.replace(THINK_TAG, "").trim() === after.trim();

export const reasoningDropped = contentCause({
  id: "reasoning-dropped",
  givesWayTo: [idsChanged],
  claims: (edit, evidence) =>
    (edit.type !== "added" && edit.twin === undefined && oldBlock(evidence, edit).kind === "reasoning") ||
    (textsOf(evidence.alignment, edit).some((text) => text.includes("[signature")) &&
      differsOnlyIn(evidence, edit, ({ type }) => type === "signature")) ||
    lostThinkTag(...textsOf(evidence.alignment, edit)),
  describe: () => ({
    title: "Reasoning dropped",
    what: "Reasoning that was sent before is no longer replayed as it was.",
    fix: "Replay every reasoning block and signature unchanged, or leave them out from the first time on.",
  }),
});

import type { SharedText } from "../../common/rope.ts";
import { textsOf } from "../../relate/compare/excerpt.ts";
import { blockOfEdit, contentCause, differsOnlyIn, newBlock, oldBlock } from "./content.ts";
import { idsChanged } from "./ids-changed.ts";

/** Open models think inside the answer, between tags. */
const THINK_TAG = /^\s*<(think|thinking)>[\s\S]*?<\/\1>/;
/** The tag opens within this many characters. */
const OPENING = 100;
const lostThinkTag = (before: SharedText, after: SharedText): boolean =>
  before.slice(0, OPENING).includes("<think") &&
  THINK_TAG.test(String(before)) &&
  String(before).replace(THINK_TAG, "").trim() === String(after).trim();

export const reasoningDropped = contentCause({
  id: "reasoning-dropped",
  givesWayTo: [idsChanged],
  claims: (edit, evidence) =>
    (edit.twin === undefined && blockOfEdit(evidence, edit).kind === "reasoning") ||
    (edit.type === "edited" &&
      (oldBlock(evidence, edit).isSigned || newBlock(evidence, edit).isSigned) &&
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

import { nth } from "../../common/lists.ts";
import { isFromUser } from "../../read/prompt/block.ts";
import { lastTurnOf } from "../../read/prompt/prompt.ts";
import { textsOf } from "../../relate/compare/excerpt.ts";
import type { Step } from "../../step.ts";
import { type Cause, hasFirmFault } from "../cause.ts";
import { contentCause, differsOnlyIn, oldBlock } from "./content.ts";

/** Open models think inside the answer, between tags. */
const THINK_TAG = /^\s*<(think|thinking)>[\s\S]*?<\/\1>/;
const lostThinkTag = (before: string, after: string): boolean =>
  THINK_TAG.test(before) && before.replace(THINK_TAG, "").trim() === after.trim();

export const reasoningDropped = contentCause({
  id: "reasoning-dropped",
  claims: (edit, scene) =>
    (edit.type !== "added" && edit.twin === undefined && oldBlock(scene, edit).kind === "reasoning") ||
    (textsOf(scene.alignment, edit).some((text) => text.includes("[signature")) &&
      differsOnlyIn(scene, edit, ({ type }) => type === "signature")) ||
    lostThinkTag(...textsOf(scene.alignment, edit)),
  explain: () => ({
    title: "Reasoning dropped",
    what: "Reasoning that was sent before is no longer replayed as it was.",
    fix: "Replay every reasoning block and signature unchanged, or leave them out from the first time on.",
  }),
});

/** The parent's reasoning blocks that the provider strips now that a new user turn has arrived. */
export function strippedReasoning({ call, prompt, parent }: Step): number[] {
  if (!call.rules.stripsReasoning || !parent || !prompt.blocks.slice(lastTurnOf(prompt)).some(isFromUser)) return [];
  const { blocks } = parent.prompt;
  const turn = blocks.findLastIndex(isFromUser);
  return blocks.slice(turn + 1).flatMap(({ kind }, i) => (kind === "reasoning" ? turn + 1 + i : []));
}

/** The same loss with no visible edit. The read must stop where the reasoning began. */
export const reasoningStripped: Cause = {
  id: "reasoning-dropped",
  remedy: "none",
  find(scene) {
    const { step, parent, read, shortfall } = scene;
    const [first] = strippedReasoning(step);
    if (first === undefined || hasFirmFault(scene)) return undefined;
    const position = nth(parent.tokens.at, first);
    const stopsThere =
      read <= position + shortfall && (step.call.rules.entries === "breakpoints" || read >= position - shortfall);
    if (!stopsThere) return undefined;
    return {
      position,
      doubtful: true,
      subject: "provider",
      title: "Reasoning stripped",
      what: `On this model ${step.call.rules.provider} strips earlier reasoning when a new user turn arrives, which changes the prompt although the request did not.`,
      fix: "Use a model that keeps reasoning across turns, or accept one miss for each user turn.",
    };
  },
};

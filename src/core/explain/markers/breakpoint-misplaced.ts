import { nth } from "../../common/lists.ts";
import { count } from "../../common/words.ts";
import { isFromModel } from "../../read/prompt/block.ts";
import type { Step } from "../../step.ts";
import { type Cause, hasContentFault, isUnread } from "../cause.ts";
import { breakpointName, seesBreakpoints } from "./no-breakpoint.ts";

const lastEnd = ({ markers }: Step) => markers.at(-1)?.end ?? 0;

export const breakpointMisplaced: Cause = {
  id: "breakpoint-misplaced",
  remedy: "add-breakpoints",
  find(scene) {
    const { step, parent, alignment, lookup, shortfall, found } = scene;
    if (!seesBreakpoints(scene) || !step.markers.length || !parent.markers.length) return undefined;
    if (found.some(({ id }) => id === "static-after-dynamic" || id === "moving-injection")) return undefined;

    // Both breakpoints are measured in the parent, where a new block lies past all that is repeated.
    const ownEnd = (alignment.source[lastEnd(step) - 1] ?? -1) + 1 || lastEnd(parent);
    const end = Math.min(lastEnd(parent), ownEnd);
    const marked = nth(parent.tokens.at, end);
    if (end < parent.prompt.blocks.length && step.repeated - marked > shortfall && isUnread(scene, step.repeated)) {
      return {
        position: marked,
        subject: "short",
        title: "Breakpoint stops short",
        what: `The last breakpoint leaves about ${count(step.repeated - marked)} repeated tokens after it, which are paid in full on every turn.`,
        fix: `Also put ${breakpointName(scene)} on the last block of every request, so that it moves on as the history grows.`,
      };
    }

    // The same prefix was sent to this cache before, and no entry ends where it does.
    const sent = nth(step.tokens.at, lookup.sent?.end ?? 0);
    const stored = nth(step.tokens.at, step.held[0]?.end ?? 0);
    if (hasContentFault(scene) || sent - stored <= shortfall || !isUnread(scene, sent)) return undefined;
    if (lookup.sent && lastEnd(lookup.sent.by) <= lookup.sent.end) return undefined;
    return {
      position: stored,
      subject: "temporary",
      title: "Breakpoint on passing text",
      harmlessOnce: step.prompt.blocks.slice(0, lookup.sent?.end).some(isFromModel),
      what: `The ${parent.prompt.markers.length ? "" : "automatic "}breakpoint of request ${lookup.sent?.by.number} stood on content that this request does not repeat, so no entry ends where the shared part does.`,
      fix: `Put ${breakpointName(scene)} on the last block that will be sent again, ahead of any question or note that varies.`,
    };
  },
};

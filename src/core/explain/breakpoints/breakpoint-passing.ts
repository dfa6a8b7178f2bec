import { nth } from "../../common/lists.ts";
import { isFromModel } from "../../read/prompt/block.ts";
import { defineCause, isUnread } from "../cause.ts";
import { breakpointShort } from "./breakpoint-short.ts";
import { breakpointName, lastBreakpoint, seesBreakpoints } from "./no-breakpoint.ts";

/** The same prefix was sent to this cache before, and no entry ends where it does. */
export const breakpointPassing = defineCause({
  id: "breakpoint-misplaced",
  family: "breakpoints",
  needs: "miss",
  givesWayTo: ["content", "edit", breakpointShort],
  remedies: ["breakpoints"],
  find(evidence) {
    const { turn, parent, outcome, shortfall } = evidence;
    const { sent, tokens, markers, prompt } = turn;
    if (!seesBreakpoints(evidence) || !markers.length || !parent.markers.length || !sent) return undefined;
    const shared = nth(tokens.at, sent.end);
    const position = nth(tokens.at, outcome.met[0]?.end ?? 0);
    if (
      shared < turn.call.rules.minimum ||
      shared - position <= shortfall ||
      !isUnread(evidence, shared) ||
      lastBreakpoint(sent.by) <= sent.end
    )
      return undefined;
    return { position, subject: "temporary", harmlessOnce: prompt.blocks.slice(0, sent.end).some(isFromModel) };
  },
  describe: (_, evidence) => ({
    title: "Breakpoint on passing text",
    what: `The ${evidence.parent.prompt.markers.length ? "" : "automatic "}breakpoint of request ${evidence.turn.sent?.by.number} stood on content that this request does not repeat, so no entry ends where the shared part does.`,
    fix: `Put ${breakpointName(evidence)} on the last block that will be sent again, ahead of any question or note that varies.`,
  }),
});

import { nth } from "../../common/lists.ts";
import { count } from "../../common/words.ts";
import { defineCause, isUnread } from "../cause.ts";
import { movingInjection } from "../content/moving-injection.ts";
import { staticAfterDynamic } from "../content/static-after-dynamic.ts";
import { breakpointName, lastBreakpoint, seesBreakpoints } from "./no-breakpoint.ts";

export const breakpointShort = defineCause({
  id: "breakpoint-misplaced",
  family: "breakpoints",
  needs: "miss",
  givesWayTo: [staticAfterDynamic, movingInjection],
  standsBeside: true,
  remedies: ["breakpoints"],
  find(evidence) {
    const { turn, parent, alignment, shortfall, prior } = evidence;
    if (!seesBreakpoints(evidence) || !turn.markers.length || !parent.markers.length) return undefined;
    // These two explain why a breakpoint stands where it does; other edits leave it a fault of its own.
    if (prior.some(({ cause }) => cause === staticAfterDynamic || cause === movingInjection)) return undefined;
    // Both breakpoints are measured in the parent, where a new block lies past all that is repeated.
    const ownEnd = (alignment.source[lastBreakpoint(turn) - 1] ?? -1) + 1 || lastBreakpoint(parent);
    const end = Math.min(lastBreakpoint(parent), ownEnd);
    const position = nth(parent.tokens.at, end);
    const stopsShort = end < parent.prompt.blocks.length && turn.repeated - position > shortfall;
    return stopsShort && isUnread(evidence, turn.repeated) ? { position, subject: "short" } : undefined;
  },
  describe: ({ position }, evidence) => ({
    title: "Breakpoint stops short",
    what: `The last breakpoint leaves about ${count(evidence.turn.repeated - position)} repeated tokens after it, which are paid in full on every turn.`,
    fix: `Also put ${breakpointName(evidence)} on the last block of every request, so that it moves on as the history grows.`,
  }),
});

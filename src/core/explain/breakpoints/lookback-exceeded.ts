import { nth } from "../../common/lists.ts";
import { defineCause, isUnread, VISIBLE } from "../cause.ts";
import { breakpointPassing } from "./breakpoint-passing.ts";
import { breakpointName, noBreakpoint, seesBreakpoints } from "./no-breakpoint.ts";

export const lookbackExceeded = defineCause({
  id: "lookback-exceeded",
  family: "breakpoints",
  needs: "miss",
  givesWayTo: [...VISIBLE, noBreakpoint, breakpointPassing],
  remedies: ["breakpoints"],
  find(evidence) {
    const { turn, outcome, read } = evidence;
    const [entry] = outcome.met;
    const rule = turn.call.rules.breakpoints;
    if (!entry || !rule || !seesBreakpoints(evidence) || entry.expired) return undefined;
    const marker = turn.markers.find(({ end }) => end >= entry.end);
    if (!marker || !isUnread(evidence, nth(turn.tokens.at, entry.end))) return undefined;
    const blocks = marker.end - entry.end;
    // That a run of tool blocks counts as one position is reported by users and not documented.
    if (entry.inReach && (rule.position === "turn" || blocks < rule.lookback)) return undefined;
    return { position: read, doubtful: entry.inReach, blocks, writer: entry.by.turn.number };
  },
  describe: ({ blocks, writer }, evidence) => ({
    title: "Entry out of reach",
    what: `The entry of request ${writer} ends ${blocks} blocks before the next breakpoint, further than ${evidence.turn.call.rules.provider} looks back.`,
    fix: `Keep ${breakpointName(evidence)} where the previous request had its last one, as well as on the new last block.`,
  }),
});

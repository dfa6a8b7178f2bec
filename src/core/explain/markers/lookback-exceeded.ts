import { nth } from "../../common/lists.ts";
import { isExpired } from "../../simulate/model.ts";
import { type Cause, hasFirmFault, isUnread } from "../cause.ts";
import { breakpointName, seesBreakpoints } from "./no-breakpoint.ts";

export const lookbackExceeded: Cause = {
  id: "lookback-exceeded",
  remedy: "keep-prefix",
  find(scene) {
    const { step, read } = scene;
    const [entry] = step.held;
    const rule = step.call.rules.breakpoints;
    if (!entry || !rule || !seesBreakpoints(scene) || hasFirmFault(scene) || isExpired(entry, step.call))
      return undefined;
    const marker = step.markers.find(({ end }) => end >= entry.end);
    if (!marker || !isUnread(scene, nth(step.tokens.at, entry.end))) return undefined;
    const blocks = marker.end - entry.end;
    // That a run of tool blocks counts as one position is reported by users and not documented.
    if (entry.inReach && (rule.position === "turn" || blocks < rule.lookback)) return undefined;
    return {
      position: read,
      doubtful: entry.inReach,
      title: "Entry out of reach",
      what: `The entry of request ${entry.by.number} ends ${blocks} blocks before the next breakpoint, further than ${step.call.rules.provider} looks back.`,
      fix: `Keep ${breakpointName(scene)} where the previous request had its last one, as well as on the new last block.`,
    };
  },
};

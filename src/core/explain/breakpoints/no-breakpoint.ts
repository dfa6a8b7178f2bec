import type { Turn } from "../../relate/turn.ts";
import type { Evidence } from "../cause.ts";
import { defineCause } from "../cause.ts";

/** Marker causes need a cache with breakpoints, and a whole view of both requests. */
export const seesBreakpoints = ({ turn, parent }: Evidence): boolean =>
  [turn, parent].every(({ call }) => call.rules.entries === "breakpoints" && !call.partial);

export const breakpointName = ({ turn }: Evidence): string => turn.call.rules.breakpoints?.name ?? "a breakpoint";

export const lastBreakpoint = ({ markers }: Turn): number => markers.at(-1)?.end ?? 0;

export const noBreakpoint = defineCause({
  id: "no-breakpoint",
  family: "breakpoints",
  needs: "miss",
  remedies: ["breakpoints"],
  find(evidence) {
    const { turn, parent, read } = evidence;
    if (!seesBreakpoints(evidence) || (turn.markers.length && parent.markers.length)) return undefined;
    return { position: turn.markers.length ? read : 0 };
  },
  describe(_, evidence) {
    const { turn, parent } = evidence;
    return {
      title: "No breakpoint",
      what: turn.markers.length
        ? `Request ${parent.number} set no breakpoint, so its prompt was never stored.`
        : `The request sets no breakpoint, and ${turn.call.rules.provider} caches nothing without one.`,
      fix: turn.call.rules.breakpoints?.topLevel
        ? 'Put cache_control: { type: "ephemeral" } on the last block of every request, or once at the top level of the body.'
        : `Put ${breakpointName(evidence)} at the end of every request's history.`,
    };
  },
});

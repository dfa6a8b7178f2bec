import type { Cause, Scene } from "../cause.ts";

/** Marker causes need a cache with breakpoints, and a whole view of both requests. */
export const seesBreakpoints = ({ step, parent }: Scene): boolean =>
  [step, parent].every(({ call }) => call.rules.entries === "breakpoints" && !call.partial);

export const breakpointName = ({ step }: Scene): string => step.call.rules.breakpoints?.name ?? "a breakpoint";

export const noBreakpoint: Cause = {
  id: "no-breakpoint",
  remedy: "add-breakpoints",
  find(scene) {
    const { step, parent } = scene;
    if (!seesBreakpoints(scene) || (step.markers.length && parent.markers.length)) return undefined;
    return {
      position: step.markers.length ? scene.read : 0,
      title: "No breakpoint",
      what: step.markers.length
        ? `Request ${parent.number} set no breakpoint, so its prompt was never stored.`
        : `The request sets no breakpoint, and ${step.call.rules.provider} caches nothing without one.`,
      fix:
        step.call.api === "anthropic-messages"
          ? 'Put cache_control: { type: "ephemeral" } on the last block of every request, or once at the top level of the body.'
          : `Put ${breakpointName(scene)} at the end of every request's history.`,
    };
  },
};

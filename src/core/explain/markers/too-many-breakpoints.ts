import type { Step } from "../../step.ts";
import type { Fault } from "../cause.ts";

/** For a refused request. */
export function tooManyBreakpoints({ call }: Step): Fault[] {
  const rule = call.rules.breakpoints;
  const stated = call.prompt.markers.length + (call.prompt.body.has("cache_control") ? 1 : 0);
  if (!rule || call.status !== 400 || stated <= rule.most) return [];
  return [
    {
      id: "too-many-breakpoints",
      remedy: "keep-prefix",
      position: 0,
      title: "Too many breakpoints",
      what: `The request has ${stated} breakpoints, and ${call.rules.provider} refuses more than ${rule.most}.`,
      fix: `Remove ${rule.name} from older messages when marking the newest one.`,
    },
  ];
}

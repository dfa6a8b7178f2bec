import { count } from "../../common/words.ts";
import type { Step } from "../../step.ts";
import type { Fault } from "../cause.ts";

/** For a request that is too short to cache. */
export function belowMinimum({ call, tokens }: Step): Fault[] {
  const { minimum, minimumKnown } = call.rules;
  const limit = minimumKnown
    ? `this model caches from ${count(minimum)}`
    : `most caches start at ${count(minimum)}, though this one's minimum is not known`;
  return [
    {
      id: "below-minimum",
      remedy: "none",
      position: 0,
      title: "Too short to cache",
      what: `The prompt has ${count(tokens.total)} tokens, and ${limit}.`,
      fix: "Nothing needs fixing for a short prompt; a prefix that is sent often can pay to be lengthened past the minimum.",
    },
  ];
}

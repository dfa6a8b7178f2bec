import { nth } from "../../common/lists.ts";
import type { Explained } from "../explain.ts";
import type { Hypothesis } from "./hypothesis.ts";
import { cachesNothing, readsIf, statesMarkers } from "./hypothesis.ts";

/** Where the minimum is not known, marked text must pass the largest that any model has. */
const LARGEST_MINIMUM = 4096;

function marksEnough({ turn: { markers, tokens, call } }: Explained): boolean {
  const { minimum, minimumKnown } = call.rules;
  return nth(tokens.at, markers.at(-1)?.end ?? 0) >= (minimumKnown ? minimum : LARGEST_MINIMUM);
}

export const breakpointIgnored: Hypothesis = {
  id: "breakpoint-ignored",
  remedies: ["keep-setting"],
  predict: (trial) =>
    trial.rules.entries === "breakpoints" &&
    cachesNothing(trial) &&
    trial.open.every((member) => statesMarkers(member) && marksEnough(member))
      ? [readsIf(trial, (draft) => ({ ...draft, markers: [] }))]
      : [],
  describe: ({ call: { rules, host } }) => ({
    title: "Breakpoint ignored",
    what: `Enough text is marked with ${rules.breakpoints?.name}, and nothing is ever written or read, so the markers do not reach the model.`,
    fix: `Send one such request straight to ${rules.provider}. If that writes, ${host} drops the markers: turn on its prompt caching, or go round it.`,
  }),
};

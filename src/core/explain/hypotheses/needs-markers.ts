import type { Hypothesis } from "./hypothesis.ts";
import { cachesNothing, mayHideMarkers, readsIf, statesMarkers } from "./hypothesis.ts";

/** One miss on a cache that is usually automatic is chance. */
const LEAST_MISSES = 2;

/** The model caches only what is marked, and neither the request nor the app's server marks anything. */
export const needsMarkers: Hypothesis = {
  id: "no-breakpoint",
  remedies: ["mark"],
  predict(trial) {
    const { rules, members, open } = trial;
    const isKnown = rules.entries === "breakpoints" && !rules.breakpoints?.implicit;
    const mayBe =
      (isKnown || (rules.mayNeedMarkers && open.length >= LEAST_MISSES)) &&
      cachesNothing(trial) &&
      !members.some((member) => statesMarkers(member) || mayHideMarkers(member));
    return mayBe
      ? [readsIf(trial, (draft) => ({ ...draft, rules: { ...rules, entries: "breakpoints" }, markers: [] }))]
      : [];
  },
  details: () => ({ subject: "inferred" }),
  describe: ({ call }) => ({
    title: "No breakpoint",
    what: call.partial
      ? `Nothing is ever written or read, so the app's server sets no breakpoint, and ${call.rules.provider} caches nothing without one.`
      : "Nothing is ever read. Some Qwen models cache only what is marked, and the request marks nothing.",
    fix: call.partial
      ? `Turn on prompt caching in the app's server, so that it puts ${call.rules.breakpoints?.name} on the last block of every request.`
      : 'Put cache_control: { type: "ephemeral" } on the last message of every request.',
  }),
};

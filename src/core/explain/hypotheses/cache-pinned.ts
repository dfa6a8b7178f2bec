import { count } from "../../common/words.ts";
import type { Hypothesis } from "./hypothesis.ts";
import { statesMarkers } from "./hypothesis.ts";

/** It takes two misses to show that the read stands still while the history grows. */
const LEAST_MISSES = 2;

/** The read stops at one place for good: at a marker that pins the host's cache, or at the one breakpoint of the app's server. */
export const cachePinned: Hypothesis = {
  id: "breakpoint-misplaced",
  remedies: ["unmark"],
  predict({ rules, members, open }) {
    const [read = 0, ...others] = new Set(open.map(({ turn }) => turn.usage?.read));
    const isPinned = rules.markerPins
      ? open.every(statesMarkers)
      : rules.entries === "breakpoints" &&
        open.every(({ turn }) => turn.call.caveats.includes("partial") && !turn.usage?.write);
    return isPinned && read && !others.length && open.length >= LEAST_MISSES ? [members.map(() => read)] : [];
  },
  details: ({ rules }) => ({ subject: "pinned", remedies: [rules.markerPins ? "unmark" : "mark"] }),
  describe: ({ usage, call: { rules } }) => ({
    title: rules.markerPins ? "Marker pins the cache" : "Breakpoint stops short",
    what: `Every request reads the same ${count(usage?.read ?? 0)} tokens, however the history grows${rules.markerPins ? `: the marker has the gateway store that much, in place of ${rules.provider}'s automatic cache` : ", so the app's server has no breakpoint past them"}.`,
    fix: rules.markerPins
      ? `Leave cache_control out of requests to ${rules.provider}.`
      : `In the app's server, also put ${rules.breakpoints?.name} on the last block of every request.`,
  }),
};

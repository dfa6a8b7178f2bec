import { changedSettings } from "../../read/settings.ts";
import type { Turn } from "../../relate/turn.ts";
import { defineCause } from "../cause.ts";
import { reasoningStripped } from "./reasoning-stripped.ts";

const MINUTE = 60_000;
/** Enough to know that the rate is far over any limit. */
const MAX_COUNTED = 1000;

/** Requests are routed by their key, and without one by the start of their prompt. */
const sharesRoute = ({ call: a, prompt: p }: Turn, { call: b, prompt: q }: Turn) =>
  a.host === b.host &&
  a.model === b.model &&
  (a.settings.some(({ kind }) => kind === "routing") || p.blocks[0]?.id === q.blocks[0]?.id) &&
  !changedSettings(a.settings, b.settings).some(({ kind }) => kind === "routing");

export const rateOverflow = defineCause({
  id: "rate-overflow",
  family: "provider",
  needs: "miss",
  givesWayTo: [reasoningStripped],
  remedies: ["keep-setting"],
  find({ turn, turns, read, prior }) {
    const { requestsPerMinute: limit } = turn.call.rules;
    if (!limit || prior.length) return undefined;
    const recent = turns.slice(Math.max(0, turn.number - MAX_COUNTED), turn.number);
    const rate = recent.filter(
      (other) => turn.call.startedAt - other.call.startedAt <= MINUTE && sharesRoute(other, turn),
    ).length;
    return rate > limit ? { position: read, rate, limit } : undefined;
  },
  describe: ({ rate, limit }, { turn }) => ({
    title: "Too many requests for one key",
    what: `${rate} requests in one minute were routed alike, and above about ${limit} ${turn.call.rules.provider} sends some to machines without the entry.`,
    fix: `Spread the traffic over several prompt_cache_key values, with at most ${limit} requests a minute for each.`,
  }),
});

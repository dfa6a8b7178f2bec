import { changedSettings } from "../../read/settings.ts";
import type { Step } from "../../step.ts";
import type { Cause } from "../cause.ts";

const MINUTE = 60_000;
/** Enough to know that the rate is far over any limit. */
const MAX_COUNTED = 1000;

/** Requests are routed by their key and the start of their prompt. */
const sharesRoute = ({ call: a, prompt: p }: Step, { call: b, prompt: q }: Step) =>
  a.host === b.host &&
  a.model === b.model &&
  p.blocks[0]?.id === q.blocks[0]?.id &&
  !changedSettings(a.settings, b.settings).some(({ kind }) => kind === "routing");

export const rateOverflow: Cause = {
  id: "rate-overflow",
  remedy: "keep-prefix",
  find({ step, earlier, read, found }) {
    const { requestsPerMinute: limit, provider } = step.call.rules;
    if (!limit || found.length) return undefined;
    const rate =
      1 +
      earlier
        .slice(-MAX_COUNTED)
        .filter((other) => step.call.startedAt - other.call.startedAt <= MINUTE && sharesRoute(other, step)).length;
    if (rate <= limit) return undefined;
    return {
      position: read,
      title: "Too many requests for one key",
      what: `${rate} requests in one minute shared this prefix and key, and above about ${limit} ${provider} sends some to machines without the entry.`,
      fix: `Spread the traffic over several prompt_cache_key values, with at most ${limit} requests a minute for each.`,
    };
  },
};

import { routingKeyAdvice, routingKeyName } from "../../providers/rules.ts";
import type { Hypothesis } from "./hypothesis.ts";

/** Any host misses now and then. Without its key it misses again and again, and in a fair share of the requests. */
const LEAST_MISSES = 2;
const LEAST_SHARE = 0.25;
/** Another machine has seen no more than the first few tokens, which every prompt shares. */
const MOST_READ = 0.1;

/** Which machine a request reaches cannot be foreseen, so this only tests that each read all or nothing. */
export const routingKeyMissing: Hypothesis = {
  id: "routing-key-missing",
  remedies: ["keep-setting"],
  predict({ rules, members, open }) {
    const hasKey = members.some(
      ({ turn: { call } }) =>
        call.partial || call.settings.some(({ kind, doubtful }) => kind === "routing" && !doubtful),
    );
    if (!rules.wantsKey || hasKey || open.length < Math.max(LEAST_MISSES, LEAST_SHARE * members.length)) return [];
    return [
      members.map(({ turn, outcome }) =>
        (turn.usage?.read ?? 0) < MOST_READ * outcome.read ? (turn.usage?.read ?? 0) : outcome.read,
      ),
    ];
  },
  details: ({ rules: { wantsKey } }) =>
    wantsKey?.decides
      ? { setting: { path: wantsKey.path, value: "conversation-1", safe: true } }
      : { remedies: ["advice"] },
  describe: (_, { rules, open, members }) => ({
    title: "No routing key",
    what: `${open.length} of ${members.length} requests missed an unchanged prefix. ${rules.provider} keeps a cache on each machine and routes by ${routingKeyName(rules)}, which is not sent.`,
    fix: routingKeyAdvice(rules),
  }),
};

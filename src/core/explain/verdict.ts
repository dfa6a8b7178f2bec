import type { Verdict } from "../contract/report.ts";
import { shortfallOf } from "../providers/table.ts";
import type { SentRequest } from "../simulate/as-sent.ts";
import type { Outcome } from "../simulate/simulate.ts";
import { mostRead } from "../simulate/simulate.ts";

/** Where new and repeated text were never counted apart, their split is this uncertain. */
const SPLIT_ERROR = 0.25;

/** The last few tokens of a request open the answer, and are not sent again. */
const ROUNDING = 32;

export function verdictOf({ request: { turn }, read: predicted, met }: Outcome<SentRequest>): {
  verdict: Verdict;
  lostTokens: number | null;
} {
  const { call, usage, parent, alignment, tokens, repeated, dropped } = turn;
  const { rules } = call;
  if (call.failed) return { verdict: "failed", lostTokens: null };
  if (!usage) {
    const reported = call.reply.usage;
    const spoiled = reported?.cacheReported && (reported.inconsistent || call.reply.severalPasses);
    // A later pass reads what the first one wrote. So a read is a hit only if nothing changed, or too little was processed to hold the prefix.
    const isHit =
      spoiled &&
      reported.read > 0 &&
      (reported.uncached + reported.write < (1 - SPLIT_ERROR) * repeated ||
        (!call.partial && !alignment?.edits.some(({ branch }) => !branch)));
    return { verdict: !spoiled ? "unknown" : !parent ? "first" : isHit ? "hit" : "unknown", lostTokens: null };
  }
  const cached = usage.read + usage.write;
  if (!cached && tokens.total < rules.minimum) return { verdict: "uncacheable", lostTokens: 0 };
  if (!parent) return { verdict: "first", lostTokens: turn.failure ? null : 0 };

  const parentCached = parent.usage ? parent.usage.read + parent.usage.write : 0;
  const minimum = Math.min(rules.minimum, usage.read || rules.minimum, parentCached || rules.minimum);
  const guessed = parent.tokens.measured ? Math.min(dropped, tokens.total - repeated) : tokens.total - repeated;
  const doubt = alignment?.edits[0]?.branch || !parent.tokens.measured ? SPLIT_ERROR * Math.min(guessed, repeated) : 0;
  const lost = Math.round(repeated - usage.read);
  const shortfall = shortfallOf(rules, repeated) + doubt;
  // Steps and tails that the provider never reads are no loss, and nor is a prefix that it has yet to store.
  const isShort =
    mostRead(rules, repeated - ROUNDING, tokens.total) - usage.read > (rules.reprocessedTail ? shortfall : 0);
  const isNotYetStored = rules.sharesLate && !predicted && met[0]?.expired === false && !turn.continues;
  if (
    repeated - doubt >= minimum &&
    lost > shortfall &&
    (isShort || repeated - ROUNDING < rules.minimum) &&
    !isNotYetStored
  )
    return { verdict: "miss", lostTokens: lost };
  return { verdict: usage.read ? "hit" : "first", lostTokens: 0 };
}

import type { Verdict } from "../contract/report.ts";
import { shortfallOf } from "../providers/table.ts";
import type { Turn } from "../relate/turn.ts";

/** Where new and repeated text were never counted apart, their split is this uncertain. */
const SPLIT_ERROR = 0.25;

export function verdictOf(turn: Turn): { verdict: Verdict; lostTokens: number | null } {
  const { call, usage, parent, alignment, tokens, repeated, dropped } = turn;
  const { rules } = call;
  if (call.failed) return { verdict: "failed", lostTokens: null };
  if (!usage) {
    // Spoiled usage still shows that something was read, though not how much was lost.
    const reported = call.reply.usage;
    const spoiled = reported?.cacheReported && (reported.inconsistent || call.reply.severalPasses);
    return { verdict: !spoiled ? "unknown" : !parent ? "first" : reported.read ? "hit" : "unknown", lostTokens: null };
  }
  const cached = usage.read + usage.write;
  if (!cached && tokens.total < rules.minimum) return { verdict: "uncacheable", lostTokens: 0 };
  if (!parent) return { verdict: "first", lostTokens: turn.failure ? null : 0 };

  const parentCached = parent.usage ? parent.usage.read + parent.usage.write : 0;
  const minimum = Math.min(rules.minimum, usage.read || rules.minimum, parentCached || rules.minimum);
  const guessed = parent.tokens.measured ? Math.min(dropped, tokens.total - repeated) : tokens.total - repeated;
  const doubt = alignment?.edits[0]?.branch || !parent.tokens.measured ? SPLIT_ERROR * Math.min(guessed, repeated) : 0;
  const lost = Math.round(repeated - usage.read);
  if (repeated - doubt >= minimum && lost > shortfallOf(rules, repeated) + doubt)
    return { verdict: "miss", lostTokens: lost };
  return { verdict: usage.read ? "hit" : "first", lostTokens: 0 };
}

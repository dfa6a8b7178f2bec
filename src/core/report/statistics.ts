import { flatMap, median } from "../common/lists.ts";
import type { Overview, Verdict } from "../contract/report.ts";
import { reproduces } from "../explain/hypotheses/test.ts";
import type { Judged } from "./rows.ts";

/** A median of fewer is one slow call. */
const MIN_SAMPLES = 3;

export function predictionsOf(session: Judged[]): Overview["predictions"] {
  const right = flatMap(session, ({ turn, row: { predictedRead, verdict } }) =>
    !turn.usage || predictedRead === null || verdict === "uncacheable" ? [] : reproduces(turn, predictedRead),
  );
  return { right: right.filter(Boolean).length, of: right.length };
}

export function firstTokenOf(session: Judged[]): Overview["firstToken"] {
  const times = (verdict: Verdict) =>
    flatMap(session, ({ row }) => (row.verdict === verdict ? (row.firstTokenMs ?? []) : []));
  const [hits, misses] = [times("hit"), times("miss")];
  if (Math.min(hits.length, misses.length) < MIN_SAMPLES) return null;
  return { hitMs: median(hits), missMs: median(misses), hits: hits.length, misses: misses.length };
}

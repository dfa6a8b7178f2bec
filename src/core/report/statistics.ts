import { median } from "../common/lists.ts";
import type { Overview, Verdict } from "../contract/report.ts";
import { shortfallOf } from "../providers/table.ts";
import type { Judged } from "./rows.ts";

/** A prediction is right within the provider's normal shortfall, or this share where that is more. */
const TOLERANCE = 0.05;
const MIN_SAMPLES = 3;

export function predictionsOf(session: Judged[]): Overview["predictions"] {
  const right = session.flatMap(({ turn: { usage, call }, row: { predictedRead, verdict } }) => {
    if (!usage || predictedRead === null || verdict === "uncacheable") return [];
    const larger = Math.max(predictedRead, usage.read);
    return Math.abs(predictedRead - usage.read) <= Math.max(shortfallOf(call.rules, larger), TOLERANCE * larger);
  });
  return { right: right.filter(Boolean).length, of: right.length };
}

export function firstTokenOf(session: Judged[]): Overview["firstToken"] {
  const times = (verdict: Verdict) =>
    session.flatMap(({ row }) => (row.verdict === verdict ? (row.firstTokenMs ?? []) : []));
  const [hits, misses] = [times("hit"), times("miss")];
  if (Math.min(hits.length, misses.length) < MIN_SAMPLES) return null;
  return { hitMs: median(hits), missMs: median(misses), hits: hits.length, misses: misses.length };
}

import { percent } from "../../common/words.ts";
import { totalsOf } from "../totals.ts";
import { measuredThreads, type Pattern, patternFinding } from "./pattern.ts";

/** By its tenth request, a thread that only appends has read about this share of its input. */
const LONG_THREAD = 10;
const GOOD_RATE = 0.8;

export const lowHitRate: Pattern = (session) => {
  const low = measuredThreads(session)
    .filter((thread) => thread.filter(({ row }) => row.verdict !== "uncacheable").length >= LONG_THREAD)
    .map((thread) => ({ thread, totals: totalsOf(thread.map(({ row }) => row)) }))
    .filter(({ totals }) => totals.misses > 0 && (totals.hitRate ?? 1) < GOOD_RATE)
    .sort((a, b) => (b.totals.lostTokens ?? 0) - (a.totals.lostTokens ?? 0));
  const [worst] = low;
  if (!worst) return [];
  const { thread, totals } = worst;
  const others =
    low.length > 1
      ? `, and ${low.length - 1} more long ${low.length > 2 ? "threads are" : "thread is"} under ${percent(GOOD_RATE)}`
      : "";
  return [
    patternFinding(
      "low-hit-rate",
      low.flatMap((each) => each.thread),
      {
        title: "Long thread with a low hit rate",
        what: `Thread ${thread[0]?.row.thread} read ${percent(totals.hitRate ?? 0)} of its input from the cache over ${totals.requests} requests${others}.`,
        fix: `Work through its ${totals.misses === 1 ? "miss" : "misses"}; a thread that only appends reads more with every turn.`,
      },
    ),
  ];
};

import { sum, sumKnown } from "../common/lists.ts";
import type { RequestReport, Totals } from "../contract/report.ts";
import { inputOf } from "../read/formats/usage.ts";

export function totalsOf(rows: RequestReport[]): Totals {
  const count = (test: (row: RequestReport) => boolean) => sum(rows, (row) => (test(row) ? 1 : 0));
  const judged = sum(rows, ({ usage, verdict }) => (usage && verdict !== "unknown" ? inputOf(usage) : 0));
  const read = sumKnown(rows, ({ usage }) => usage?.read);
  return {
    requests: rows.length,
    misses: count(({ verdict }) => verdict === "miss"),
    uncached: sumKnown(rows, ({ usage }) => usage?.uncached),
    write: sumKnown(rows, ({ usage }) => usage?.write),
    read,
    output: sumKnown(rows, ({ usage }) => usage?.output),
    hitRate: judged
      ? sum(rows, ({ usage, verdict }) => (usage && verdict !== "unknown" ? usage.read : 0)) / judged
      : null,
    costUsd: sumKnown(rows, ({ cost }) => cost?.usd),
    savedUsd: sumKnown(rows, ({ cost }) => cost?.savedUsd),
    lostTokens: sumKnown(rows, ({ lostTokens }) => lostTokens),
    wastedUsd: sumKnown(rows, ({ wastedUsd }) => wastedUsd),
    unpriced: count(({ cost, verdict }) => !cost && verdict !== "failed"),
    withoutUsage: count(({ cost, usage, verdict }) => !cost && !usage && verdict !== "failed"),
    unpricedInput: sum(rows, ({ usage, cost }) => (usage && !cost ? inputOf(usage) : 0)),
    unpricedLostTokens: sum(rows, ({ lostTokens, wastedUsd }) => (wastedUsd === null ? (lostTokens ?? 0) : 0)),
    failed: count(({ verdict }) => verdict === "failed"),
    unknown: count(({ verdict }) => verdict === "unknown"),
    withoutCacheUsage: count(({ verdict, usage }) => verdict === "unknown" && !usage?.read && !usage?.write),
  };
}

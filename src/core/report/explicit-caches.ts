import { groupBy } from "../common/lists.ts";
import type { ExplicitCache } from "../contract/report.ts";
import { storageRate } from "../providers/prices/corrections.ts";
import type { PriceList } from "../providers/prices/rates.ts";
import type { CacheOperation } from "../read/formats/gemini-caches.ts";
import type { Judged } from "./rows.ts";

const HOUR = 3_600_000;
const MILLION = 1e6;

export function explicitCachesOf(operations: CacheOperation[], session: Judged[], prices: PriceList): ExplicitCache[] {
  if (!operations.length) return [];
  const uses = groupBy(session, ({ turn }) => turn.call.explicitCache);
  const inOrder = operations.toSorted((a, b) => a.at - b.at);
  return inOrder
    .filter(({ type }) => type === "create")
    .map(({ name, entry, at, model, tokens }) => {
      // Each later call moves the end: an update to its new expiry, a deletion to that moment.
      let end: number | null = null;
      for (const later of inOrder.filter((operation) => operation.name === name && operation.at >= at)) {
        if (later.type === "delete") end = Math.min(later.at, end ?? later.at);
        else if (later.livesMs !== null) end = later.at + later.livesMs;
      }
      const storedMs = end === null ? null : end - at;
      const place = { origin: "", host: "", startedAt: at, reply: {} };
      const input = prices.ratesFor(place, [model], tokens ?? 0)?.input;
      const hourly = model === null ? undefined : storageRate(model, at);
      return {
        ...{ name, entry, model, tokens, storedMs },
        creationUsd: tokens === null || input === undefined ? null : (tokens * input) / MILLION,
        storageUsd:
          tokens === null || hourly === undefined || storedMs === null
            ? null
            : (tokens * hourly * storedMs) / HOUR / MILLION,
        uses: (uses.get(name) ?? []).map(({ row }) => row.entry),
      };
    });
}

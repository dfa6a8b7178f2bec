import { count, dollars, duration, percent } from "../common/words.ts";
import type { ExplicitCache, Group, RequestReport, Totals, Unreadable } from "../contract/report.ts";
import { cacheCount, inDollars, known, modelName, totalInput } from "./wording.ts";

/** One definition of a table serves the panel, HTML and Markdown. */
export interface Column<T> {
  label: string;
  text: (item: T) => string;
  numeric?: boolean;
  alarm?: (item: T) => boolean;
  estimated?: (item: T) => boolean;
}

export interface Figure<T> extends Column<T> {
  value: (item: T) => number | null;
}

export const figure = <T>(label: string, value: (item: T) => number | null, format = count): Figure<T> => ({
  label,
  value,
  text: (item) => known(value(item), format),
  numeric: true,
});

/** Tokens take the place of dollars when little is priced. No loss is left blank, so that losses stand out. */
export function waste<T extends Pick<Totals, "wastedUsd" | "lostTokens">>(totals: Totals): Figure<T> {
  const column = inDollars(totals)
    ? figure<T>("≈ Wasted", (item) => item.wastedUsd, dollars)
    : figure<T>("≈ Lost", (item) => item.lostTokens);
  return {
    ...column,
    text: (item) => (item.lostTokens === 0 ? "" : column.text(item)),
    alarm: (item) => !!item.lostTokens,
  };
}

/** A request's figure as reported or else, marked with ≈, as simulated. */
function orEstimate(
  reported: Figure<RequestReport>,
  field: keyof NonNullable<RequestReport["estimate"]>,
  format = count,
): Figure<RequestReport> {
  // With no cache counts, the reported input is not all uncached, and the simulated parts add up to it.
  const estimated = (row: RequestReport) => (field === "costUsd" && row.cost ? null : (row.estimate?.[field] ?? null));
  return {
    ...reported,
    value: (row) => estimated(row) ?? reported.value(row),
    text: (row) => known(estimated(row), (value) => `≈ ${format(value)}`, reported.text(row)),
    estimated: (row) => estimated(row) !== null,
  };
}

export function requestFigures(totals: Totals, rows: RequestReport[] = []): Record<string, Figure<RequestReport>> {
  const isPriced = totals.costUsd !== null || rows.some(({ estimate }) => estimate?.costUsd);
  return {
    read: orEstimate(
      figure("Read", (row) => cacheCount(row, "read")),
      "read",
    ),
    write: orEstimate(
      figure("Write", (row) => cacheCount(row, "write")),
      "write",
    ),
    uncached: orEstimate(
      figure("Uncached", (row) => row.usage?.uncached ?? null),
      "uncached",
    ),
    output: figure("Output", (row) => row.usage?.output ?? null),
    ...(isPriced && {
      cost: orEstimate(
        figure("Cost", (row) => row.cost?.usd ?? null, dollars),
        "costUsd",
        dollars,
      ),
    }),
    waste: waste(totals),
    time: figure("Time", (row) => row.totalMs, duration),
  };
}

export const hitRate = figure<Totals>("Hit rate", (totals) => totals.hitRate, percent);

export const groupColumns = (totals: Totals): Column<Group>[] => [
  { label: "Model", text: (group) => modelName(group.model) },
  { label: "System", text: (group) => group.system },
  { label: "Tools", text: (group) => group.tools },
  figure("Requests", (group) => group.requests),
  hitRate,
  figure<Group>("Input", totalInput),
  ...(totals.costUsd === null ? [] : [figure<Group>("Cost", (group) => group.costUsd, dollars)]),
  waste(totals),
];

export const cacheColumns: Column<ExplicitCache>[] = [
  { label: "Cache", text: (cache) => cache.name },
  figure("Tokens", (cache) => cache.tokens),
  figure("Uses", (cache) => cache.uses.length),
  figure("Kept for", (cache) => cache.storedMs, duration),
  figure("Creation", (cache) => cache.creationUsd, dollars),
  figure("Storage", (cache) => cache.storageUsd, dollars),
];

export const unreadableColumns: Column<Unreadable>[] = [
  { label: "Host", text: (call) => call.host },
  { label: "Reason", text: (call) => call.reason },
];

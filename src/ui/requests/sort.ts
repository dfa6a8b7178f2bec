import type { RequestReport } from "../../core/contract/report.ts";

export type SortKey = (row: RequestReport) => number | string | null;

export interface Order {
  column: string;
  key: SortKey;
  descending: boolean;
}

/** Ties keep their order of start, and unknown values go last either way. */
export function sorted(rows: RequestReport[], order: Order | null): RequestReport[] {
  if (!order) return rows;
  const direction = order.descending ? -1 : 1;
  return rows
    .map((row) => ({ row, key: order.key(row) }))
    .sort(({ key: a }, { key: b }) => (a === b ? 0 : a === null ? 1 : b === null ? -1 : a < b ? -direction : direction))
    .map(({ row }) => row);
}

import { count } from "../common/words.ts";
import type { Finding, RequestReport } from "../contract/report.ts";

const MOST_NAMED = 20;

export type RowsById = ReadonlyMap<string, RequestReport>;

export const rowsById = (rows: RequestReport[]): RowsById => new Map(rows.map((row) => [row.id, row]));

/** "Requests 7, 12, 31" */
export function affected({ ids }: Finding, rows: RowsById): string {
  const numbers = ids.slice(0, MOST_NAMED).flatMap((id) => rows.get(id)?.number ?? []);
  const rest = ids.length > MOST_NAMED ? ` and ${count(ids.length - MOST_NAMED)} more` : "";
  return `${ids.length === 1 ? "Request" : "Requests"} ${numbers.join(", ")}${rest}`;
}

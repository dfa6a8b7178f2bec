import type { RequestReport, Totals, Verdict } from "../../core/contract/report.ts";
import { figure, requestFigures } from "../../core/present/columns.ts";
import { verdictText } from "../../core/present/wording.ts";
import { Bar, inputTokens, Legend, largestInput, ThreadModel, VerdictLabel } from "../../figures/request.tsx";
import type { DrawnColumn } from "../../figures/table.tsx";
import type { SortKey } from "./sort.ts";

export interface GridColumn extends DrawnColumn<RequestReport> {
  name: string;
  value: SortKey;
  /** Whether the first click puts the largest on top. */
  descending?: boolean;
}

const WORST_FIRST: Verdict[] = ["miss", "failed", "unknown", "uncacheable", "first", "hit"];

export function gridColumns(totals: Totals, rows: RequestReport[]): GridColumn[] {
  const scale = largestInput(rows);
  const writes = totals.write || rows.some(({ estimate }) => estimate?.write);
  return [
    { name: "row", ...figure<RequestReport>("#", (row) => row.number), descending: true },
    {
      name: "model",
      label: "Thread, model",
      text: (row) => <ThreadModel row={row} />,
      value: (row) => row.thread.padStart(8) + row.model,
    },
    {
      name: "verdict",
      label: "Verdict",
      text: (row) => <VerdictLabel row={row} />,
      value: (row) => WORST_FIRST.indexOf(row.verdict) + verdictText(row),
    },
    {
      name: "input",
      label: <Legend />,
      text: (row) => <Bar row={row} scale={scale} />,
      value: inputTokens,
      descending: true,
    },
    ...Object.entries(requestFigures(totals, rows))
      .filter(([name]) => name !== "write" || writes)
      // Where nothing is ever written, the uncached count is the one that shows a miss, and keeps its place when narrow.
      .map(([name, column]) => ({
        name: name === "uncached" && !writes ? "unread" : name,
        ...column,
        descending: true,
      })),
  ];
}

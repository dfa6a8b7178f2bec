// The browser build runs in Node too.
import { stringify } from "csv-stringify/browser/esm/sync";
import { plural } from "../core/common/words.ts";
import type { Report, RequestReport } from "../core/contract/report.ts";
import { inert } from "../core/present/inert.ts";
import { cacheCount } from "../core/present/wording.ts";

const COLUMNS: Record<string, (row: RequestReport) => string | number | null | undefined> = {
  number: (row) => row.number,
  entry: (row) => row.entry,
  started_at: (row) => new Date(row.startedAt).toISOString(),
  source: (row) => row.source,
  host: (row) => row.host,
  api: (row) => row.api,
  model: (row) => row.model,
  status: (row) => row.status,
  thread: (row) => row.thread,
  parent_entry: (row) => row.parent,
  verdict: (row) => row.verdict,
  causes: (row) => row.causes.map((cause) => cause.id).join(" "),
  change_pointer: (row) => row.change?.pointer,
  change_byte: (row) => row.change?.byte,
  uncached: (row) => row.usage?.uncached,
  write: (row) => cacheCount(row, "write"),
  read: (row) => cacheCount(row, "read"),
  output: (row) => row.usage?.output,
  predicted_read: (row) => row.predictedRead,
  lost_tokens: (row) => row.lostTokens,
  rate_limit_input: (row) => row.rateLimitInput,
  cost_usd: (row) => row.cost?.usd,
  saved_usd: (row) => row.cost?.savedUsd,
  wasted_usd: (row) => row.wastedUsd,
  first_token_ms: (row) => row.firstTokenMs,
  total_ms: (row) => row.totalMs,
  caveats: (row) => row.caveats.join(" "),
  error: (row) => row.error,
  agent: (row) => row.agent,
};

/** A row per request. An empty cell means "not known". */
export function csvReport({ requests, notices, unreadable }: Report): string {
  // Every row says what the file lacks, since a row of its own would be counted as a request.
  const lacking = inert(
    [...notices, ...(unreadable.length ? [`${plural(unreadable.length, "call")} could not be read.`] : [])].join(" "),
  );
  const records = requests.map((row) => [
    ...Object.values(COLUMNS).map((cell) => {
      const value = cell(row);
      return typeof value === "string" ? inert(value) : typeof value === "number" ? +value.toFixed(10) : value;
    }),
    lacking || null,
  ]);
  // Quoting every text keeps it in one cell where a spreadsheet splits on semicolons too.
  return stringify([[...Object.keys(COLUMNS), "session_notices"], ...records], {
    escape_formulas: true,
    quoted_string: true,
    bom: true,
  });
}

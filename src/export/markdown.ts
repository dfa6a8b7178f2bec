import { count, duration, plural } from "../core/common/words.ts";
import type { Report, RequestReport } from "../core/contract/report.ts";
import { rowsById } from "../core/present/affected.ts";
import {
  type Column,
  cacheColumns,
  figure,
  groupColumns,
  requestFigures,
  unreadableColumns,
} from "../core/present/columns.ts";
import { estimateNote } from "../core/present/plan.ts";
import {
  byKind,
  callNotes,
  firstTokenSamples,
  headlines,
  methodNotes,
  modelName,
  omissions,
  titleOf,
  verdictText,
} from "../core/present/wording.ts";
import { findingText } from "./brief.ts";
import { markdownPlan } from "./markdown-plan.ts";
import { blocks, literal, table } from "./markdown-text.ts";

/** A pull request has no room for every row; CSV and HTML have them all. */
const MOST_ROWS = 50;

export function markdownReport(report: Report, title: string): string {
  const { totals, requests, findings } = report;
  const rows = rowsById(requests);
  const summary = headlines(totals).map(({ label, value }) => ({ label, text: () => value, numeric: true }));
  const requestColumns: Column<RequestReport>[] = [
    figure("Request", (row) => row.number),
    { label: "Model", text: (row) => modelName(row.model) },
    { label: "Cause", text: verdictText },
    ...Object.values(requestFigures(totals)),
  ];
  return `${blocks(
    `# ${literal(title)}`,
    `${plural(totals.requests, "request")}, ${count(totals.misses)} with a cache miss.`,
    list([estimateNote(report) ?? [], omissions(report), callNotes(requests)].flat()),
    table(summary, [totals]),
    report.firstToken &&
      `Median time to first token: ${firstTokenSamples(report.firstToken)
        .map(({ label, ms }) => `${duration(ms)} on ${label}`)
        .join(", ")}.`,
    report.plan.steps.length > 0 && blocks("## Plan", markdownPlan(report)),
    ...byKind(findings).flatMap(([heading, found]) => [
      `## ${heading}`,
      ...found.map((finding, index) =>
        blocks(`### ${index + 1}. ${literal(titleOf(finding))}`, findingText(finding, rows)),
      ),
    ]),
    section(
      "Misses",
      requestColumns,
      requests.filter((row) => row.verdict === "miss"),
    ),
    section("Groups", groupColumns(totals), report.groups),
    section("Explicit caches", cacheColumns, report.explicitCaches),
    section("Unreadable calls", unreadableColumns, report.unreadable),
    "## Method",
    list(methodNotes(report)),
  )}\n`;
}

const section = <T>(heading: string, columns: Column<T>[], items: T[]) =>
  items.length > 0 &&
  blocks(
    `## ${heading}`,
    table(columns, items.slice(0, MOST_ROWS)),
    items.length > MOST_ROWS && `And ${count(items.length - MOST_ROWS)} more, which the HTML report lists.`,
  );

const list = (notes: string[]) => notes.map((note) => `- ${literal(note)}`).join("\n");

import type { Report } from "../core/contract/report.ts";
import { inertJson } from "../core/present/inert.ts";
import { maskPersonal } from "../core/report/quoting.ts";
import { csvReport } from "./csv.ts";
import { htmlReport } from "./html.tsx";
import { markdownReport } from "./markdown.ts";

export type ReportFormat = "html" | "md" | "json" | "csv";

const WRITERS: Record<ReportFormat, (report: Report, title: string) => string> = {
  html: htmlReport,
  md: markdownReport,
  json: inertJson,
  csv: csvReport,
};

/** Needs no DOM: it runs in the panel's worker and in Node. */
export const renderReport = (report: Report, format: ReportFormat, { title }: { title?: string } = {}): string =>
  WRITERS[format](report, title ? `Prompt cache report: ${maskPersonal(title)}` : "Prompt cache report");

import type { Report } from "../contract/report.ts";

/** The report with no prompt text at all. */
export const withoutExcerpts = <T extends Report>(report: T): T =>
  JSON.parse(JSON.stringify(report, (key, value) => (key === "quote" || key === "excerpt" ? undefined : value)));

import { renderToString } from "preact-render-to-string";
import { count, plural } from "../core/common/words.ts";
import type { Report, RequestReport } from "../core/contract/report.ts";
import { affected, rowsById } from "../core/present/affected.ts";
import { cacheColumns, figure, groupColumns, requestFigures, unreadableColumns } from "../core/present/columns.ts";
import { inert } from "../core/present/inert.ts";
import { hasSafePlan } from "../core/present/plan.ts";
import { callNotes, methodNotes, omissions } from "../core/present/wording.ts";
import { Chart } from "../figures/chart.tsx";
import { Findings } from "../figures/findings.tsx";
import { FirstToken } from "../figures/first-token.tsx";
import { PlanFigure } from "../figures/plan.tsx";
import { Bar, Legend, largestInput, ThreadModel, VerdictLabel } from "../figures/request.tsx";
import { Summary } from "../figures/summary.tsx";
import { type DrawnColumn, Table } from "../figures/table.tsx";
import styles from "./html.css?inline";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/** One file with no script, which fetches nothing. */
export const htmlReport = (report: Report, title: string): string =>
  `<!doctype html>\n${inert(
    renderToString(
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta http-equiv="Content-Security-Policy" content={POLICY} />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{title}</title>
          <style dangerouslySetInnerHTML={{ __html: styles }} />
        </head>
        <body>
          <Page report={report} title={title} />
        </body>
      </html>,
    ),
  )}\n`;

function Page({ report, title }: { report: Report; title: string }) {
  const { totals, requests, findings, plan } = report;
  const rows = rowsById(requests);
  const scale = largestInput(requests);
  const requestColumns: DrawnColumn<RequestReport>[] = [
    figure("#", (row) => row.number),
    { label: "Thread, model", text: (row) => <ThreadModel row={row} /> },
    { label: "Verdict", text: (row) => <VerdictLabel row={row} /> },
    { label: <Legend />, text: (row) => <Bar row={row} scale={scale} /> },
    ...Object.values(requestFigures(totals, requests)),
  ];
  const started = requests[0] && new Date(requests[0].startedAt).toISOString().slice(0, 16).replace("T", " ");
  return (
    <main class="stack">
      <header class="stack">
        <h1>{title}</h1>
        <p class="faint">
          {plural(totals.requests, "request")}
          {started && ` from ${started} UTC`}, {count(totals.misses)} with a cache miss.
        </p>
        {[...omissions(report), ...callNotes(requests)].map((note) => (
          <p class="faint">{note}</p>
        ))}
        <Summary overview={report} />
      </header>
      {plan.steps.length > 0 && <PlanFigure overview={report} name="steps" />}
      {hasSafePlan(plan) && <PlanFigure overview={report} name="safeSteps" />}
      <Findings findings={findings} footer={(finding) => <p class="faint">{affected(finding, rows)}</p>} />
      {requests.length > 1 && (
        <div class="stack whole">
          <h2>Over the session</h2>
          <Chart rows={requests} totals={totals} />
          {report.firstToken && <FirstToken {...report.firstToken} />}
        </div>
      )}
      <Section name="Groups" columns={groupColumns(totals)} items={report.groups} />
      <Section name="Explicit caches" columns={cacheColumns} items={report.explicitCaches} />
      <Section name="Unreadable calls" columns={unreadableColumns} items={report.unreadable} />
      <Section name="Requests" columns={requestColumns} items={requests} />
      <div class="stack whole">
        <h2>Method</h2>
        {[...methodNotes(report), "Made with Coldbyte."].map((note) => (
          <p class="faint">{note}</p>
        ))}
      </div>
    </main>
  );
}

function Section<T>({ name, columns, items }: { name: string; columns: DrawnColumn<T>[]; items: T[] }) {
  return items.length === 0 ? null : (
    <div>
      <h2>{name}</h2>
      <Table name={name.toLowerCase()} columns={columns} items={items} />
    </div>
  );
}

import type { Overview } from "../../core/contract/report.ts";
import { cacheColumns } from "../../core/present/columns.ts";
import { methodNotes, omissions } from "../../core/present/wording.ts";
import { Chart } from "../../figures/chart.tsx";
import { FirstToken } from "../../figures/first-token.tsx";
import { Table } from "../../figures/table.tsx";
import { Page } from "../controls/tabs.tsx";
import { usePanel } from "../state/panel.ts";

export function TrendsView({ overview }: { overview: Overview }) {
  const rows = usePanel().session.rows.value;
  const { explicitCaches, firstToken } = overview;
  return (
    <Page>
      {rows.length > 0 && <Chart rows={rows} totals={overview.totals} />}
      {firstToken && <FirstToken {...firstToken} />}
      {explicitCaches.length > 0 && (
        <div>
          <h2>Explicit caches</h2>
          <p class="faint">Their creation and storage are billed apart, and are in no other total.</p>
          <Table name="caches" columns={cacheColumns} items={explicitCaches} />
        </div>
      )}
      <div class="method stack">
        <h2>Method</h2>
        {[...omissions(overview), ...methodNotes(overview)].map((note) => (
          <p>{note}</p>
        ))}
      </div>
    </Page>
  );
}

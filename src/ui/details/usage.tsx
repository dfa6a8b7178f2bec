import { count, dollars, duration, plural } from "../../core/common/words.ts";
import type { Cost, CostLine, RequestReport } from "../../core/contract/report.ts";
import { type Column, figure } from "../../core/present/columns.ts";
import { cacheCount, clock, estimate, known, lacksPrice, modelName } from "../../core/present/wording.ts";
import { Table } from "../../figures/table.tsx";
import { useNow } from "../controls/load.ts";
import { Page } from "../controls/tabs.tsx";
import { usePanel } from "../state/panel.ts";
import { Caveats, Facts } from "./facts.tsx";

const SOURCES: Record<Cost["source"], string> = {
  reported: "as the provider reported it",
  list: "at list prices",
  custom: "at your own prices",
};

const ARITHMETIC: Column<CostLine>[] = [
  { label: "Kind", text: (line) => line.label },
  figure("Tokens", (line) => line.tokens),
  figure(
    "× per million",
    (line) => line.usdPerMillion,
    (usd) => `$${+usd.toPrecision(6)}`,
  ),
  figure(
    "= Cost",
    (line) => line.usd,
    (usd) => `$${usd.toFixed(6)}`,
  ),
];

export function Usage({ row }: { row: RequestReport }) {
  const { session, nav } = usePanel();
  const { usage, cost } = row;
  const predictions = session.overview.value?.predictions;
  const reported = (value: number | null | undefined) => known(value, count, "Not reported");
  const timed = (ms: number | null) => known(ms, duration, "Not captured");
  const predicted = row.predictedRead !== null && (
    <>
      ≈ {count(row.predictedRead)}{" "}
      {!!predictions?.of && (
        <span class="faint">
          (right in {count(predictions.right)} of {plural(predictions.of, "request")} here)
        </span>
      )}
    </>
  );
  return (
    <Page>
      <Caveats caveats={row.caveats} />
      <div class="usage">
        <Facts
          title="Tokens"
          facts={[
            ["Cache read", reported(cacheCount(row, "read"))],
            ["Predicted read", predicted || "No prediction"],
            ["Predicted write", row.estimate ? `≈ ${count(row.estimate.write)}` : null],
            ["Predicted uncached", row.estimate ? `≈ ${count(row.estimate.uncached)}` : null],
            ["Cache write", reported(cacheCount(row, "write"))],
            [row.verdict === "unknown" ? "Input" : "Uncached", reported(usage?.uncached)],
            ["Output", reported(usage?.output)],
            ["Lost", row.lostTokens ? `≈ ${count(row.lostTokens)}` : known(row.lostTokens, count, "Not known")],
            ["Rate-limit input", row.rateLimitInput === null ? null : count(row.rateLimitInput)],
            ["Provider's diagnosis", row.providerDiagnosis && <code>{row.providerDiagnosis}</code>],
          ]}
        />
        <div class="stack">
          <Facts
            title="Cost"
            facts={[
              [
                "Total",
                cost
                  ? `${dollars(cost.usd)}, ${SOURCES[cost.source]}`
                  : row.status >= 400
                    ? "Not billed"
                    : usage
                      ? "No price for this model"
                      : "Not known",
              ],
              [
                "Predicted",
                row.estimate?.costUsd ? `≈ ${dollars(row.estimate.costUsd)} for the input, in no total` : null,
              ],
              ["Net saving", cost?.savedUsd == null ? null : `${dollars(cost.savedUsd)} against no caching`],
              ["Wasted", row.wastedUsd ? estimate(row.wastedUsd, null) : null],
            ]}
          />
          {!!cost?.lines.length && <Table name="arithmetic" columns={ARITHMETIC} items={cost.lines} />}
          {lacksPrice(row) && (
            <p>
              <button type="button" class="button" onClick={() => (nav.dialog.value = "prices")}>
                Set a price
              </button>
            </p>
          )}
        </div>
        <Facts
          title="Timing"
          facts={[
            ["Started", new Date(row.startedAt).toLocaleString()],
            ["First token", timed(row.firstTokenMs)],
            ["Whole call", timed(row.totalMs)],
            [
              "Entry expires",
              row.expiresAt === null ? "Not known" : <Expiry at={row.expiresAt} startedAt={row.startedAt} />,
            ],
          ]}
        />
        <Facts
          title="Call"
          facts={[
            ["Model", modelName(row.model)],
            ["API", `${row.api} on ${row.host}`],
            ["Status", row.status || "No answer"],
            ["Sent by", row.source === "server" ? "The app's server, through the recorder" : "The browser"],
          ]}
        />
      </div>
    </Page>
  );
}

function Expiry({ at, startedAt }: { at: number; startedAt: number }) {
  const live = usePanel().session.live.value;
  const left = at - useNow();
  if (!live)
    return (
      <>
        ≈ {clock(at)}, {duration(at - startedAt)} after the start, unless read again
      </>
    );
  return (
    <span role="timer">
      {left > 0 ? `In ≈ ${duration(Math.ceil(left / 1000) * 1000)}` : `At ≈ ${clock(at)}, now past`}, unless read again
    </span>
  );
}

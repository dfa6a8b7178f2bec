import type { ComponentChildren } from "preact";
import { count, dollars, percent } from "../core/common/words.ts";
import type { RequestReport, Totals } from "../core/contract/report.ts";
import { known, short, totalInput } from "../core/present/wording.ts";
import { totalsOf } from "../core/report/totals.ts";
import { Legend, share } from "./request.tsx";

const MAX_COLUMNS = 100;

interface Bucket extends Totals {
  name: string;
}

/** Hit rate and cost over the session, a column for each request or, in a long session, each run of them. */
export function Chart({ rows, totals }: { rows: RequestReport[]; totals: Totals }) {
  const step = Math.ceil(rows.length / MAX_COLUMNS) || 1;
  const buckets = Array.from({ length: Math.ceil(rows.length / step) }, (_, index): Bucket => {
    const run = rows.slice(index * step, (index + 1) * step);
    const name = run.length > 1 ? `Requests ${run[0]?.number}–${run.at(-1)?.number}` : `Request ${run[0]?.number}`;
    return { ...totalsOf(run), name };
  });
  const priced = totals.costUsd !== null;
  const spent = (bucket: Totals) => (priced ? bucket.costUsd : totalInput(bucket));
  const lost = (bucket: Totals) => Math.min((priced ? bucket.wastedUsd : bucket.lostTokens) ?? 0, spent(bucket) ?? 0);
  const format = priced ? dollars : short;
  const top = Math.max(0, ...buckets.map((bucket) => spent(bucket) ?? 0));
  const unknown = (of: (bucket: Totals) => number | null) =>
    buckets.some((bucket) => of(bucket) === null) && <Legend of={{ unreported: "not known" }} />;
  const per = step > 1 ? `per ${count(step)} requests` : "per request";
  return (
    <div class="stack">
      <Plot
        title={`Hit rate ${per}`}
        legend={unknown((bucket) => bucket.hitRate)}
        top="100%"
        last={rows.length}
        overall={known(totals.hitRate, percent, "unknown")}
      >
        {buckets.map(({ name, hitRate }) => (
          <div title={`${name}: ${known(hitRate, percent, "unknown")}`}>
            <i class={hitRate === null ? "unreported" : "read"} style={{ height: share(hitRate ?? 1, 1) }} />
          </div>
        ))}
      </Plot>
      <Plot
        title={`${priced ? "Cost" : "Input tokens"} ${per}`}
        legend={
          <>
            <Legend of={{ new: "needed", lost: priced ? "wasted" : "lost" }} />
            {unknown(spent)}
          </>
        }
        top={format(top)}
        last={rows.length}
        overall={known(spent(totals), format, "unknown")}
      >
        {buckets.map((bucket) => {
          const [all, wasted] = [spent(bucket), lost(bucket)];
          return (
            <div
              title={`${bucket.name}: ${known(all, format, "unknown")}${wasted ? `, ≈ ${format(wasted)} of it lost` : ""}`}
            >
              {wasted > 0 && <i class="lost" style={{ height: share(wasted, top) }} />}
              <i
                class={all === null ? "unreported" : "new"}
                style={{ height: all === null ? "100%" : share(all - wasted, top) }}
              />
            </div>
          );
        })}
      </Plot>
    </div>
  );
}

interface PlotProps {
  title: string;
  legend?: ComponentChildren;
  top: string;
  last: number;
  overall: string;
  children: ComponentChildren;
}

function Plot({ title, legend, top, last, overall, children }: PlotProps) {
  return (
    <figure class="chart">
      <figcaption class="inline">
        <b>{title}</b> {legend}
      </figcaption>
      <div class="y axis">
        <span>{top}</span>
        <span>0</span>
      </div>
      <div class="plot" role="img" aria-label={`${title}; ${overall} over the session`}>
        {children}
      </div>
      <div class="x axis">
        <span>request 1</span>
        <span>{last > 1 && count(last)}</span>
      </div>
    </figure>
  );
}

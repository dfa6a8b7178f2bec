import { useMemo } from "preact/hooks";
import { count, dollars, percent, plural } from "../../core/common/words.ts";
import type { Totals } from "../../core/contract/report.ts";
import { known, lacksPrice, omissions, short } from "../../core/present/wording.ts";
import { totalsOf } from "../../core/report/totals.ts";
import { usePanel } from "../state/panel.ts";

/** The totals of the rows shown beside those of the whole session, as in the Network panel's footer. */
export function Status() {
  const { session, nav } = usePanel();
  const overview = session.overview.value;
  const rows = nav.narrowed.value ? nav.shown.value : null;
  const part = useMemo(() => rows && totalsOf(rows), [rows]);
  const pending = session.pending.value.length;
  if (!overview || overview.totals.requests + pending === 0) return null;
  const whole = overview.totals;
  const figure = (label: string, field: keyof Totals, format: (value: number) => string, sign = "") =>
    whole[field] !== null && (
      <span>
        {sign}
        {part && `${known(part[field], format)} / `}
        {known(whole[field], format)} {label}
      </span>
    );
  const left = (label: string, total: number) =>
    total > 0 && (
      <span class="omitted" title={omissions(overview).join("\n")}>
        {count(total)} {label}
      </span>
    );
  return (
    <footer>
      <p class="status" role="status">
        <span>
          {part && `${count(part.requests)} / `}
          {plural(whole.requests, "request")}
        </span>
        {pending > 0 && <span>{count(pending)} pending</span>}
        {whole.hitRate !== null && figure(whole.misses === 1 && !part ? "miss" : "misses", "misses", count)}
        {part && figure("hit rate", "hitRate", percent)}
        {figure("cost", "costUsd", dollars)}
        {part &&
          (whole.wastedUsd === null
            ? figure("tokens lost", "lostTokens", short, "≈ ")
            : figure("wasted", "wastedUsd", dollars, "≈ "))}
        {left("unpriced", whole.unpriced)}
        {left("without cache usage", whole.unknown)}
        {left("unreadable", overview.unreadable.length)}
        {left("also seen by the recorder", overview.relayed)}
      </p>
      {session.rows.value.some(lacksPrice) && (
        <button type="button" class="link" onClick={() => (nav.dialog.value = "prices")}>
          Set prices
        </button>
      )}
    </footer>
  );
}

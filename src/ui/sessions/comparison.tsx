import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { plural } from "../../core/common/words.ts";
import type { Finding } from "../../core/contract/report.ts";
import { clock, estimate } from "../../core/present/wording.ts";
import { type DrawnColumn, Table } from "../../figures/table.tsx";
import { Problem } from "../controls/dialog.tsx";
import { useLoad } from "../controls/load.ts";
import { Paged } from "../controls/paged.tsx";
import { bringIntoView } from "../controls/scroll.ts";
import type { SessionInfo } from "../host.ts";
import { usePanel } from "../state/panel.ts";
import { type FindingChange, findingChanges, type Measure, measures } from "./difference.ts";

const COLUMNS: DrawnColumn<Measure>[] = [
  { label: "Measure", text: (row) => row.label },
  { label: "Before", numeric: true, text: (row) => row.before },
  { label: "After", numeric: true, text: (row) => row.after },
  {
    label: "Change",
    numeric: true,
    text: ({ change, better }) => <span class={better === null ? "faint" : better ? "good" : "bad"}>{change}</span>,
  },
];

const TONES = { Gone: "good", New: "bad", "Still there": undefined };

const extent = (finding?: Finding) =>
  finding &&
  (finding.lostTokens ? estimate(finding.wastedUsd, finding.lostTokens) : plural(finding.ids.length, "request"));

const FINDING_COLUMNS: DrawnColumn<FindingChange>[] = [
  { label: "Finding", text: (row) => (row.after ?? row.before)?.title },
  { label: "Before", numeric: true, text: (row) => extent(row.before) },
  { label: "After", numeric: true, text: (row) => extent(row.after) },
  { label: "Change", numeric: true, text: ({ state }) => <span class={TONES[state]}>{state}</span> },
];

export function Comparison({ older, newer }: { older: SessionInfo; newer: SessionInfo }) {
  const { service } = usePanel().host;
  const [swapped, setSwapped] = useState(false);
  const [before, after] = swapped ? [newer, older] : [older, newer];
  const { value, error } = useLoad(
    () => Promise.all([service.overviewOf(older.id), service.overviewOf(newer.id)]),
    [older.totals?.requests, newer.totals?.requests, older.totals?.costUsd, newer.totals?.costUsd],
  );
  // Two runs of one app have one name.
  const label = ({ name, startedAt }: SessionInfo) =>
    older.name === newer.name ? `${name} at ${clock(startedAt)}` : name;
  const [from, to] = (swapped ? value?.toReversed() : value) ?? [];
  const root = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    bringIntoView(root.current, "nearest");
  }, [!value]);
  return (
    <section class="comparison finding stack" aria-label="Comparison of two sessions" ref={root}>
      <div class="inline">
        <h2>
          {label(before)} → {label(after)}
        </h2>
        <button type="button" class="link" onClick={() => setSwapped(!swapped)}>
          Swap
        </button>
      </div>
      <Problem>{error}</Problem>
      {!value && !error && <p class="faint">Analysing both sessions…</p>}
      {from && to && (
        <>
          <Table name="measures" columns={COLUMNS} items={measures(from.totals, to.totals)} />
          <Paged items={findingChanges(from, to)} size={50}>
            {(shown) =>
              shown.length ? (
                <Table name="finding-changes" columns={FINDING_COLUMNS} items={shown} />
              ) : (
                <p class="faint">Neither session has a finding.</p>
              )
            }
          </Paged>
        </>
      )}
    </section>
  );
}

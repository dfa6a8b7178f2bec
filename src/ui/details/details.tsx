import { useState } from "preact/hooks";
import type { RequestReport } from "../../core/contract/report.ts";
import { IconButton } from "../controls/buttons.tsx";
import { Problem } from "../controls/dialog.tsx";
import { useLoad } from "../controls/load.ts";
import { type Tab, Tabs } from "../controls/tabs.tsx";
import type { DetailsTab } from "../state/navigation.ts";
import { usePanel } from "../state/panel.ts";
import { PrefixDiff } from "./diff/prefix-diff.tsx";
import { Initiator } from "./initiator.tsx";
import { Prompt } from "./prompt.tsx";
import { type Place, Raw } from "./raw.tsx";
import { Usage } from "./usage.tsx";

const TABS: Tab<DetailsTab>[] = [
  { name: "diff", label: "Prefix diff" },
  { name: "prompt", label: "Prompt" },
  { name: "usage", label: "Usage" },
  { name: "raw", label: "Raw" },
  { name: "initiator", label: "Initiator" },
];

export function RequestDetails({ row, onClose }: { row: RequestReport; onClose: () => void }) {
  const { host, session, nav } = usePanel();
  const tab = nav.detailsTab.value;
  const [chosen, setChosen] = useState<{ id: string; againstId: string } | null>(null);
  const againstId = chosen?.id === row.id ? chosen.againstId : row.parentId;
  const against = againstId === null ? undefined : session.byId.value.get(againstId);
  const comparison = useLoad(() => against && host.service.compare(row.id, against.id), [row.id, against?.id]);
  // A diff needs no second copy of a large body.
  const wanted = (tab !== "diff" || !against || row.verdict === "failed") && tab !== "usage";
  const { value: details, error } = useLoad(
    () => (wanted ? host.service.details(row.id) : undefined),
    [row.id, wanted],
  );

  const { change, rawByte = null } = comparison.value ?? {};
  const places: Place[] = [
    ...(change
      ? [{ label: "First change", byte: change.byte, hint: `In cache order, against request ${against?.number}` }]
      : []),
    ...(rawByte === null
      ? []
      : [
          {
            label: "Plain first difference",
            byte: rawByte,
            hint: `Of the two bodies as sent, against request ${against?.number}. It may not matter to the cache.`,
          },
        ]),
  ];
  const compared = !against || comparison.value || comparison.error;
  return (
    <section class="details pane" aria-label={`Request ${row.number}`}>
      <Tabs
        label="Details"
        tabs={TABS}
        current={nav.detailsTab}
        before={<IconButton icon="close" label="Close details (Esc)" onClick={onClose} />}
        after={<span class="which faint">Request {row.number}</span>}
      >
        <Problem>{error}</Problem>
        {tab === "diff" && (
          <PrefixDiff
            key={row.id}
            row={row}
            against={against}
            comparison={comparison}
            details={details}
            onCompare={(againstId) => setChosen({ id: row.id, againstId })}
          />
        )}
        {tab === "usage" && <Usage row={row} />}
        {tab === "prompt" && details && <Prompt key={row.id} details={details} />}
        {tab === "raw" && details && compared && <Raw key={row.id} exchange={details.exchange} places={places} />}
        {tab === "initiator" && details && <Initiator exchange={details.exchange} />}
      </Tabs>
    </section>
  );
}

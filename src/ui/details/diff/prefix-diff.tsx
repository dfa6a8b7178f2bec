import { duration } from "../../../core/common/words.ts";
import type { RequestReport } from "../../../core/contract/report.ts";
import type { Comparison } from "../../../core/contract/views.ts";
import { cacheCount } from "../../../core/present/wording.ts";
import { Line } from "../../../figures/lines.tsx";
import { Problem } from "../../controls/dialog.tsx";
import type { Loaded } from "../../controls/load.ts";
import { Page } from "../../controls/tabs.tsx";
import type { Details } from "../../host.ts";
import { usePanel } from "../../state/panel.ts";
import { TextWindow } from "../../text/window.tsx";
import { Caveats } from "../facts.tsx";
import { Changes } from "./changes.tsx";
import { Explanation } from "./explanation.tsx";
import { PromptMap } from "./map.tsx";

interface Choice {
  row: RequestReport;
  against: RequestReport | undefined;
  onCompare: (againstId: string) => void;
}

export function PrefixDiff({
  comparison,
  details,
  ...choice
}: Choice & { comparison: Loaded<Comparison>; details?: Details }) {
  const { row, against } = choice;
  const read = row.verdict === "miss" && against?.id === row.parentId ? cacheCount(row, "read") : null;
  const blocks = comparison.value?.after ?? details?.blocks;
  return (
    <Page>
      <div class="prefix-diff">
        <div class="stack">
          <Explanation row={row} />
          {row.verdict === "failed" && details?.answer && (
            <div class="lines refusal">
              <Line tone="same">
                <TextWindow text={details.answer} reach={600} />
              </Line>
            </div>
          )}
          <Caveats caveats={row.caveats} />
          {blocks && <PromptMap row={row} blocks={blocks} comparison={comparison.value} />}
          <ComparePicker {...choice} />
        </div>
        <div class="stack">
          <Problem>{comparison.error}</Problem>
          {comparison.value && <Changes key={against?.id} comparison={comparison.value} read={read} />}
        </div>
      </div>
    </Page>
  );
}

function ComparePicker({ row, against, onCompare }: Choice) {
  const { session, nav } = usePanel();
  const rows = session.rows.value;
  if (rows.length < 2) return null;
  const shown = nav.shown.value;
  const shortcut = (label: string, id: string | null | undefined) =>
    typeof id === "string" && (
      <button type="button" class="button" aria-pressed={id === against?.id} onClick={() => onCompare(id)}>
        {label}
      </button>
    );
  const gap = against ? row.startedAt - against.startedAt : 0;
  return (
    <div class="inline against faint">
      <label>
        {against ? "Against" : "Compare with"} request
        <input
          id="against"
          type="number"
          min={1}
          max={rows.length}
          // Uncontrolled, so that a number can be typed through values that name no request.
          ref={(input) => {
            if (input && input !== document.activeElement) input.value = String(against?.number ?? "");
          }}
          onInput={(event) => {
            const other = rows.find(({ number }) => number === event.currentTarget.valueAsNumber);
            if (other) onCompare(other.id);
          }}
        />
      </label>
      {shortcut("Parent", row.parentId)}
      {shortcut("Row above", shown[shown.indexOf(row) - 1]?.id)}
      {against && (
        <span>
          {duration(Math.abs(gap))} {gap < 0 ? "later" : "earlier"}
        </span>
      )}
    </div>
  );
}

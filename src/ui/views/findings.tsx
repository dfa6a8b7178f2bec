import { count, plural } from "../../core/common/words.ts";
import type { Finding, Overview } from "../../core/contract/report.ts";
import { standsAlone } from "../../core/present/wording.ts";
import { Findings } from "../../figures/findings.tsx";
import { Paged } from "../controls/paged.tsx";
import { Page } from "../controls/tabs.tsx";
import { PlanView } from "../plan/plan-view.tsx";
import { BuiltAt } from "../source/built-at.tsx";
import { CopyBrief } from "../source/copy-brief.tsx";
import { usePanel } from "../state/panel.ts";
import { Empty } from "./empty.tsx";

export function FindingsView({ overview }: { overview: Overview }) {
  const { findings, totals, plan } = overview;
  const { nav } = usePanel();
  if (!findings.length)
    return (
      <Empty title="Nothing to fix so far">
        <p>
          {totals.unknown
            ? `No fault shows in the prompts, but a miss could go unseen: ${count(totals.unknown)} of ${plural(totals.requests, "request")} reported no cache usage.`
            : `No fault found in ${plural(totals.requests, "request")}. A miss can show only once a prompt repeats an earlier one.`}
        </p>
      </Empty>
    );
  const show = ({ key, title, example, ids }: Finding) =>
    nav.showRequests(
      { label: title, ids: (now) => now.findings.find((other) => other.key === key)?.ids },
      example?.id ?? ids[0],
    );
  const footer = (finding: Finding) => (
    <div class="inline">
      {finding.ids.length > 0 && (
        <button type="button" class="button" onClick={() => show(finding)}>
          Show {plural(finding.ids.length, "request")}
        </button>
      )}
      <CopyBrief finding={finding} />
      <BuiltAt finding={finding} />
    </div>
  );
  return (
    <Page>
      {plan.steps.length > 0 && <PlanView overview={overview} />}
      <div class="findings stack loose">
        <Paged items={findings.filter(standsAlone)} size={20}>
          {(shown) => <Findings findings={shown} footer={footer} />}
        </Paged>
      </div>
    </Page>
  );
}

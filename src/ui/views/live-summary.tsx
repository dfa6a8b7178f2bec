import { plural } from "../../core/common/words.ts";
import type { Overview } from "../../core/contract/report.ts";
import { planHeadline, stepWords } from "../../core/present/plan.ts";
import { titleOf } from "../../core/present/wording.ts";
import { Summary } from "../../figures/summary.tsx";
import { usePanel } from "../state/panel.ts";

export function LiveSummary() {
  const { session, nav } = usePanel();
  const overview = session.overview.value;
  const rows = session.rows.value.length;
  if (!overview && rows > 0)
    return (
      <p class="analysing faint">
        <progress aria-label="Analysis" /> Analysing {plural(rows, "request")}…
      </p>
    );
  if (!overview?.totals.requests) return null;
  const advice = nav.view.value !== "findings" && adviceOf(overview);
  return (
    <Summary overview={overview}>
      {advice && (
        <div class="best-fix note">
          <p>
            <b>{advice.headline}</b>{" "}
            <button type="button" class="link" onClick={() => (nav.view.value = "findings")}>
              {advice.link}
            </button>
          </p>
          <p title={advice.detail}>{advice.detail}</p>
        </div>
      )}
    </Summary>
  );
}

/** The plan and its first step; or else a fix whose saving cannot be shown. */
function adviceOf(overview: Overview) {
  const [step] = overview.plan.steps;
  if (step) {
    const { title, fix } = stepWords(overview, step);
    return { headline: planHeadline(overview.plan), link: "See the plan", detail: `${title}: ${fix}` };
  }
  const best = overview.findings.find(({ kind }) => kind === "fix");
  return (
    best && {
      headline: `${titleOf(best)}, in ${plural(best.ids.length, "request")}.`,
      link: "See the finding",
      detail: best.fix,
    }
  );
}

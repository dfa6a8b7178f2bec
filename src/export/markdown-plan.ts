import type { Overview } from "../core/contract/report.ts";
import type { PlanName } from "../core/contract/views.ts";
import { hasSafePlan, planHeadline, planNotes, stepWords } from "../core/present/plan.ts";
import { blocks, literal } from "./markdown-text.ts";

/** The plan as Markdown, with no heading. Empty where no step helps. */
export function markdownPlan(overview: Overview): string {
  const list = (name: PlanName) =>
    blocks(
      `**${literal(planHeadline(overview.plan, name) ?? "")}**`,
      overview.plan[name]
        .map((step, i) => {
          const { title, fix, kind, after } = stepWords(overview, step);
          return `- **Step ${i + 1}:** ${literal(title)} (${kind}; ${after}). ${literal(fix)}`;
        })
        .join("\n"),
    );
  return overview.plan.steps.length
    ? blocks(list("steps"), hasSafePlan(overview.plan) && list("safeSteps"), literal(planNotes(overview).join(" ")))
    : "";
}

import type { Finding, Plan, PlanStep } from "../contract/report.ts";
import type { Choice } from "../plan/choices.ts";
import type { Planned } from "../plan/plan.ts";
import type { Step } from "../plan/search.ts";
import { forecastOf } from "../plan/what-if.ts";

export function planOf(
  { whatIf, start, steps, safeSteps }: Planned,
  findings: Finding[],
  byChoice: Map<Choice["about"], Finding>,
): Plan {
  const stepOf = ({ choice, patch, result, withNext }: Step): PlanStep => ({
    finding: findings.indexOf(byChoice.get(choice.about) as Finding),
    safe: patch.safe,
    fix: patch.sentence ?? (typeof choice.about === "string" ? "" : choice.about.example.describe().fix),
    ...forecastOf(result),
    ...(withNext && { withNext }),
  });
  const end = steps.at(-1)?.result ?? start;
  const ceiling = whatIf.ceiling();
  return {
    steps: steps.map(stepOf),
    ...forecastOf(end),
    safeSteps: safeSteps.map(stepOf),
    safeCostUsd: (safeSteps.at(-1)?.result ?? start).costUsd,
    start: forecastOf(start),
    // A patch that sends less text can go lower than reading all of it would.
    ceiling: forecastOf(ceiling.cost < end.cost ? ceiling : end),
    measure: whatIf.inDollars ? "costUsd" : "unreadTokens",
    estimated: whatIf.session.some(({ verdict }) => verdict === "unknown"),
  };
}

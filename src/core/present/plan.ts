import { count, dollars, percent, plural } from "../common/words.ts";
import type { Forecast, Overview, Plan, PlanStep } from "../contract/report.ts";
import type { PlanName } from "../contract/views.ts";
import { known, titleOf } from "./wording.ts";

/** A third digit, so that a step that saves little still shows. */
const money = (usd: number) => (usd >= 0.1 && usd < 1 ? `$${usd.toFixed(3)}` : dollars(usd));

/** What the plan lowers: "$0.137", or "12,700 unread tokens". */
export const amountOf = ({ measure }: Plan, { costUsd, unreadTokens }: Forecast): string =>
  measure === "costUsd" && costUsd !== null ? money(costUsd) : `${count(unreadTokens)} unread tokens`;

/** "≈ $0.060, 83% hit rate" */
export const forecastText = (plan: Plan, forecast: Forecast): string =>
  `≈ ${amountOf(plan, forecast)}${known(forecast.hitRate, (rate) => `, ${percent(rate)} hit rate`, "")}`;

/** The session as it was sent, which is no estimate where every request reported its usage. */
export const startText = (plan: Plan): string => forecastText(plan, plan.start).slice(plan.estimated ? 0 : "≈ ".length);

/** "With 2 changes, this session costs ≈ $0.048, not $0.137." Undefined where no step helps. */
export function planHeadline(plan: Plan, name: PlanName = "steps"): string | undefined {
  const end = plan[name].at(-1);
  if (!end) return undefined;
  const changes = plural(plan[name].length, name === "steps" ? "change" : "safe change");
  const verb = plan.measure === "costUsd" ? "costs" : "has";
  const start = amountOf(plan, plan.start).replace(" unread tokens", "");
  return `With ${changes}, this session ${verb} ≈ ${amountOf(plan, end)}, not ${plan.estimated ? "≈ " : ""}${start}.`;
}

export interface StepWords {
  title: string;
  fix: string;
  /** Whether the model is given the same content. */
  kind: string;
  /** The session after it. */
  after: string;
}

export function stepWords({ plan, findings }: Overview, step: PlanStep): StepWords {
  const finding = findings[step.finding];
  return {
    title: finding ? titleOf(finding) : "",
    fix: step.fix,
    kind: step.safe ? "safe" : "changes the prompt",
    after: step.withNext ? "pays with the next step" : forecastText(plan, step),
  };
}

/** Whether the plan with safe steps alone is another one. */
export const hasSafePlan = ({ steps, safeSteps }: Plan): boolean =>
  safeSteps.length > 0 && steps.some(({ safe }) => !safe);

/** How far the plan's figures reach. */
export function planNotes({ plan }: Overview): string[] {
  return [
    plan.steps.some(({ safe }) => !safe) &&
      !plan.safeSteps.length &&
      "No safe change, one that leaves the prompt as it is, lowers that.",
    `No change could bring the same text below ≈ ${amountOf(plan, plan.ceiling)}.`,
    plan.estimated && "Some requests reported no cache usage, so their part is simulated, and counts input only.",
  ].filter((text) => text !== false);
}

/** What stands in for the figures that a session does not report. */
export const estimateNote = ({ plan, totals }: Overview): string | undefined =>
  totals.hitRate === null && plan.start.hitRate !== null
    ? `Simulated, since no cache usage is reported: ${forecastText(plan, plan.start)}${plan.measure === "costUsd" && totals.output === null ? ", for input only" : ""}.`
    : undefined;

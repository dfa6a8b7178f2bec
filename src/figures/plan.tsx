import type { ComponentChildren } from "preact";
import type { Forecast, Overview, PlanStep } from "../core/contract/report.ts";
import type { PlanName } from "../core/contract/views.ts";
import { forecastText, planHeadline, planNotes, startText, stepWords } from "../core/present/plan.ts";
import { share } from "./request.tsx";

interface Props {
  overview: Overview;
  name: PlanName;
  /** The steps with their figures, where some are left out; those are null. */
  taken?: (PlanStep | null)[];
  /** What the panel adds to each step. */
  before?: (step: PlanStep) => ComponentChildren;
  after?: (step: PlanStep, index: number) => ComponentChildren;
  /** Controls beside the headline. */
  children?: ComponentChildren;
}

/** The session's cost as it was sent, after each step, and at the ceiling, as bars on one scale. */
export function PlanFigure({ overview, name, taken = overview.plan[name], before, after, children }: Props) {
  const { plan } = overview;
  const chosen = taken.filter((step) => step !== null);
  const amount = (forecast: Forecast) => forecast[plan.measure] ?? 0;
  const scale = Math.max(amount(plan.start), ...chosen.map(amount));
  const figures = (text: string, fill: string, forecast: Forecast | null) => (
    <div class="forecast">
      <span class="bar">{forecast && <i class={fill} style={{ width: share(amount(forecast), scale) }} />}</span>
      <span class="number">{text}</span>
    </div>
  );
  return (
    <div class={plan.measure === "costUsd" ? "plan stack" : "plan stack in-tokens"}>
      <div class="inline">
        <h2 aria-live="polite">
          {planHeadline({ ...plan, [name]: chosen }, name) ?? "With no change, this session stays as it was sent."}
        </h2>
        {children}
      </div>
      <ol>
        <li>
          <span>As sent</span>
          {figures(startText(plan), "new", plan.start)}
        </li>
        {plan[name].map((step, index) => {
          const now = taken[index] ?? null;
          const { title, fix, kind, after: result } = stepWords(overview, now ?? step);
          return (
            <li key={overview.findings[step.finding]?.key} class={now ? "step" : "step left-out"}>
              <div class="step-title">
                {before?.(step)}
                <h3>
                  {index + 1}. {title} <span class={step.safe ? "tag safe" : "tag"}>{kind}</span>
                </h3>
              </div>
              {figures(now ? result : "left out", "read", now?.withNext ? null : now)}
              <div class="step-body">
                <p>{fix}</p>
                {after?.(step, index)}
              </div>
            </li>
          );
        })}
        <li class="faint">
          <span>Ceiling, with all repeated text read</span>
          {figures(forecastText(plan, plan.ceiling), "unreported", plan.ceiling)}
        </li>
      </ol>
      <p class="faint">{planNotes(overview).join(" ")}</p>
    </div>
  );
}

import { useState } from "preact/hooks";
import type { Overview, PlanStep } from "../../core/contract/report.ts";
import type { PlanName } from "../../core/contract/views.ts";
import { hasSafePlan, planHeadline, stepWords } from "../../core/present/plan.ts";
import { PlanFigure } from "../../figures/plan.tsx";
import { Problem } from "../controls/dialog.tsx";
import { useLoad } from "../controls/load.ts";
import { Disclosure } from "../details/block.tsx";
import { usePanel } from "../state/panel.ts";
import { StepChange } from "./step-change.tsx";

/** The plan, with steps that can be left out and opened. */
export function PlanView({ overview }: { overview: Overview }) {
  const { host, nav } = usePanel();
  const { plan, findings } = overview;
  const name = hasSafePlan(plan) ? nav.plan.value : "steps";
  const steps = plan[name];
  // By finding, since each new call may put the steps in another order.
  const keyOf = (step: PlanStep) => `${name} ${findings[step.finding]?.key}`;
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const taken = steps.flatMap((step, index) => (leftOut.includes(keyOf(step)) ? [] : index));
  const isWhole = taken.length === steps.length;

  const { value, previous, error } = useLoad(async () => {
    const forecasts = isWhole ? [] : await host.service.forecasts(name, taken);
    const figures = (step: PlanStep, index: number) =>
      taken.includes(index) ? { ...step, withNext: undefined, ...forecasts[taken.indexOf(index)] } : null;
    return { name, overview, steps: isWhole ? steps : steps.map(figures) };
  }, [overview, name, taken.join()]);
  // Until the new figures come, the last ones stay, each with the plan that it was worked out for.
  const shown = (isWhole ? undefined : (value ?? previous)) ?? { name, overview, steps };

  const tick = (step: PlanStep) => {
    const key = keyOf(step);
    const toggle = () => setLeftOut(leftOut.includes(key) ? leftOut.filter((one) => one !== key) : [...leftOut, key]);
    const label = `Take the step: ${stepWords(overview, step).title}`;
    return <input type="checkbox" aria-label={label} checked={!leftOut.includes(key)} onChange={toggle} />;
  };
  const choice = (other: PlanName, label: string) => (
    <button
      type="button"
      class="button"
      title={planHeadline(plan, other)}
      aria-pressed={other === name}
      onClick={() => (nav.plan.value = other)}
    >
      {label}
    </button>
  );
  return (
    <PlanFigure
      overview={shown.overview}
      name={shown.name}
      taken={shown.steps}
      before={tick}
      after={(step, index) => (
        <Disclosure key={keyOf(step)} summary="The request before and after">
          <StepChange plan={plan} name={name} step={index} />
        </Disclosure>
      )}
    >
      {hasSafePlan(plan) && (
        <>
          {choice("steps", "Cheapest")}
          {choice("safeSteps", "Safe changes only")}
        </>
      )}
      <button type="button" class="button" onClick={() => (nav.dialog.value = "fixed")}>
        Save fixed requests…
      </button>
      <Problem>{error}</Problem>
    </PlanFigure>
  );
}

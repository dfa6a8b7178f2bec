import type { Overview } from "../core/contract/report.ts";
import type { PlanName } from "../core/contract/views.ts";
import { hasSafePlan, planHeadline, planNotes, stepWords } from "../core/present/plan.ts";
import { INDENT, numbered, oneLine, styled, wrapped } from "./terminal.ts";

export function planText(overview: Overview, name: PlanName): string | undefined {
  const headline = planHeadline(overview.plan, name);
  const steps = overview.plan[name].map((step, i) => {
    const { title, fix, kind, after } = stepWords(overview, step);
    return [numbered(i + 1, oneLine(title), `${kind} · ${after}`), wrapped(INDENT, oneLine(fix))].join("\n");
  });
  return headline && [styled("bold", wrapped("", headline)), ...steps].join("\n");
}

/** The plan, the safe one where that is another, and their limits. */
export function planParagraphs(overview: Overview): string[] {
  const all = planText(overview, "steps");
  const safe = hasSafePlan(overview.plan) ? planText(overview, "safeSteps") : undefined;
  return all ? [all, safe ?? "", styled("dim", wrapped("", planNotes(overview).join(" ")))] : [];
}

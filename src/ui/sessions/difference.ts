import { count, dollars, percent } from "../../core/common/words.ts";
import type { Finding, Overview, Totals } from "../../core/contract/report.ts";
import { known, totalInput } from "../../core/present/wording.ts";

export interface Measure {
  label: string;
  before: string;
  after: string;
  change: string;
  better: boolean | null;
}

/** Per request, since the two runs are seldom the same length. Tokens stand in unless both are priced. */
export function measures(before: Totals, after: Totals): Measure[] {
  const measure = (
    label: string,
    of: (totals: Totals) => number | null,
    format: (value: number) => string,
    wanted: number,
    step = format,
  ): Measure => {
    const [from, to] = [of(before), of(after)];
    const shown = { label, before: known(from, format), after: known(to, format) };
    if (from === null || to === null) return { ...shown, change: "–", better: null };
    if (shown.before === shown.after) return { ...shown, change: "same", better: null };
    const better = wanted ? Math.sign(to - from) === wanted : null;
    return {
      ...shown,
      better,
      change: `${to > from ? "+" : "−"}${step(Math.abs(to - from))}${better === null ? "" : better ? ", better" : ", worse"}`,
    };
  };
  const each = (amount: number | null, requests: number) =>
    amount === null || requests <= 0 ? null : amount / requests;
  const both = (field: keyof Totals) => before[field] !== null && after[field] !== null;
  return [
    measure("Requests", (totals) => totals.requests, count, 0),
    measure(
      "Hit rate",
      (totals) => totals.hitRate,
      percent,
      1,
      (share) => `${+(share * 100).toFixed(1)} points`,
    ),
    both("costUsd")
      ? measure("Cost per request", (totals) => each(totals.costUsd, totals.requests - totals.unpriced), dollars, -1)
      : measure(
          "Input not read, per request",
          (totals) => each(totalInput({ ...totals, read: 0 }), totals.requests),
          count,
          -1,
        ),
    both("wastedUsd")
      ? measure(
          "≈ Wasted per request",
          (totals) => each(totals.wastedUsd, totals.requests - totals.unpriced),
          dollars,
          -1,
        )
      : measure("≈ Tokens lost per request", (totals) => each(totals.lostTokens, totals.requests), count, -1),
  ];
}

export interface FindingChange {
  state: "Gone" | "New" | "Still there";
  before?: Finding;
  after?: Finding;
}

/** New findings first, since they are the surprise. */
export function findingChanges(earlier: Overview, later: Overview): FindingChange[] {
  const byKey = ({ findings }: Overview) => new Map(findings.map((finding) => [finding.key, finding]));
  const [before, after] = [byKey(earlier), byKey(later)];
  return [
    ...new Set([...later.findings.filter(({ key }) => !before.has(key)), ...earlier.findings].map(({ key }) => key)),
  ].map((key) => ({
    state: !before.has(key) ? "New" : after.has(key) ? "Still there" : "Gone",
    before: before.get(key),
    after: after.get(key),
  }));
}

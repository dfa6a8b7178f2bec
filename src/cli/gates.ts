import { InputError } from "../capture/input-error.ts";
import { dollars, plural } from "../core/common/words.ts";
import { CAUSE_IDS, PATTERN_IDS } from "../core/contract/report.ts";
import { VISIBLE_CAUSES } from "../core/explain/causes.ts";
import { affected, rowsById } from "../core/present/affected.ts";
import type { Result } from "../index.ts";

/** Says why a result fails, or nothing if it passes. A gate with no data to judge fails. */
export type Gate = (result: Result) => string | undefined;

export interface GateOptions {
  "min-hit-rate"?: string;
  "max-wasted"?: string;
  "fail-on"?: string[];
}

export function gatesOf({ "min-hit-rate": rate, "max-wasted": wasted, "fail-on": causes }: GateOptions): Gate[] {
  const gates = [
    rate === undefined ? [] : minHitRate(rate),
    wasted === undefined ? [] : maxWasted(wasted),
    causes ? failOn(causes) : [],
  ].flat();
  return gates.length ? [wholeCapture, ...gates] : [];
}

const NUMBER = /^(\d+\.?\d*|\.\d+)$/;

const wholeCapture: Gate = ({ notices }) =>
  notices.length ? "part of the file could not be read, so it cannot be judged." : undefined;

function minHitRate(typed: string): Gate {
  const digits = typed.replace(/%$/, "");
  const least = Number(digits) / (digits === typed ? 1 : 100);
  if (!NUMBER.test(digits) || least > 1)
    throw new InputError("--min-hit-rate takes a share from 0 to 1, such as 0.8, or 80%.");
  return ({ totals: { hitRate } }) => {
    if (hitRate === null) return "--min-hit-rate has nothing to judge: no request reported cache usage.";
    // Rounded down, so that a rate that fails never reads as the limit.
    return hitRate < least
      ? `the hit rate is ${Math.floor(hitRate * 1000) / 10}%, under --min-hit-rate ${typed}.`
      : undefined;
  };
}

function maxWasted(typed: string): Gate {
  const digits = typed.replace(/^\$/, "");
  if (!NUMBER.test(digits)) throw new InputError("--max-wasted takes dollars, such as 0.50.");
  return ({ totals: { wastedUsd, lostTokens }, requests }) => {
    if (wastedUsd !== null && wastedUsd > Number(digits))
      return `≈ ${dollars(wastedUsd)} was wasted, over --max-wasted ${typed}.`;
    if (lostTokens === null) return "--max-wasted has nothing to judge: no request reported cache usage.";
    const unpriced = requests.filter((row) => row.wastedUsd === null && (row.verdict === "miss" || wastedUsd === null));
    return unpriced.length
      ? `--max-wasted cannot judge ${plural(unpriced.length, "request")} with no price. Give prices with --prices FILE.`
      : undefined;
  };
}

function failOn(lists: string[]): Gate {
  const known: string[] = [...CAUSE_IDS, ...PATTERN_IDS];
  const wanted = lists.flatMap((list) => list.split(",")).map((id) => id.trim());
  const unknown = wanted.find((id) => id !== "any" && !known.includes(id));
  if (unknown !== undefined)
    throw new InputError(`--fail-on does not know "${unknown}". Use any, or some of: ${known.join(", ")}.`);
  const predictable = wanted.every((id) => VISIBLE_CAUSES.some((cause) => cause.id === id));

  return ({ findings, requests }) => {
    const found = findings.filter(
      ({ cause, kind }) => wanted.includes(cause) || (wanted.includes("any") && kind === "fix"),
    );
    const rows = rowsById(requests);
    if (found.length)
      return `--fail-on found ${found.map((finding) => `${finding.cause} (${affected(finding, rows).toLowerCase()})`).join(", ")}.`;
    const judged = requests.some(({ verdict, parent }) =>
      verdict === "unknown" ? predictable && parent !== null : verdict !== "failed",
    );
    return judged ? undefined : "--fail-on has nothing to judge: no request reported cache usage.";
  };
}

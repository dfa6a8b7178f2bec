import { InputError } from "../capture/input-error.ts";
import { groupBy } from "../core/common/lists.ts";
import { dollars, plural } from "../core/common/words.ts";
import type { Report, RequestReport } from "../core/contract/report.ts";
import { PATTERN_IDS } from "../core/contract/report.ts";
import { CAUSES } from "../core/explain/diagnose.ts";
import { HYPOTHESIS_IDS } from "../core/explain/hypotheses/test.ts";
import { affected, rowsById } from "../core/present/affected.ts";

export const GATE_OPTIONS = {
  "min-hit-rate": { type: "string" },
  "max-wasted": { type: "string" },
  "fail-on": { type: "string", multiple: true },
  "allow-unjudged": { type: "boolean" },
} as const;

export const GATE_HELP = `Gates exit with status 1 and say why. So does one that cannot judge every call.
  --min-hit-rate SHARE  Fail under this hit rate, such as 0.8
  --max-wasted DOLLARS  Fail when misses wasted more than this
  --fail-on CAUSE,…     Fail on these causes; "any" means any that has a fix
  --allow-unjudged      Judge by the calls that can be judged, if there are any`;

export interface GateOptions {
  "min-hit-rate"?: string;
  "max-wasted"?: string;
  "fail-on"?: string[];
  "allow-unjudged"?: boolean;
}

/** Says why a report fails, or nothing if it passes. */
export type Gate = (report: Report) => string | undefined;

/** Something that a request may lack, in words that follow "3 requests". */
type Lack = [words: string, lacks: (row: RequestReport) => boolean];

interface Rule {
  option: string;
  needs: Lack[];
  breach: Gate;
}

export function gatesOf(options: GateOptions): Gate[] {
  const { "min-hit-rate": rate, "max-wasted": wasted, "fail-on": causes } = options;
  const rules = [
    rate === undefined ? [] : minHitRate(rate),
    wasted === undefined ? [] : maxWasted(wasted),
    causes ? failOn(causes) : [],
  ];
  return rules
    .flat()
    .map((rule) => (report) => rule.breach(report) ?? blindSpots(rule, report, options["allow-unjudged"]));
}

/** A gate never passes on what it did not see. A call that the provider refused was seen, and used no cache. */
function blindSpots(
  { option, needs }: Rule,
  { requests, unreadable, notices, errors }: Report,
  allowed = false,
): string | undefined {
  const open = requests.filter(({ verdict, status }) => verdict !== "failed" || status === 0);
  const groups = groupBy(open, (row) => [UNANSWERED, ...needs].find(([, lacks]) => lacks(row))?.[0]);
  const lacking = [
    ...[...groups].flatMap(([words, rows]) => (words ? `${plural(rows.length, "request")} ${words}` : [])),
    ...(unreadable.length ? [`${plural(unreadable.length, "call")} that could not be read`] : []),
    ...(notices.length ? ["a capture that is damaged or not whole"] : []),
    ...(errors.length ? ["a session in whose analysis Coldbyte failed"] : []),
  ].join("; ");
  if (!groups.has(undefined)) return `${option} has nothing to judge: ${lacking || "no LLM call was answered"}.`;
  return lacking && !allowed ? `${option} cannot judge ${lacking}. To accept that, add --allow-unjudged.` : undefined;
}

const UNANSWERED: Lack = ["with no response", ({ verdict, status }) => verdict === "failed" && status === 0];
const USAGE: Lack = ["with no cache usage", ({ verdict }) => verdict === "unknown"];
const LOSS: Lack = ["whose usage does not show what was lost", ({ lostTokens }) => lostTokens === null];
const PRICE: Lack = ["with no price (give prices with --prices FILE)", ({ wastedUsd }) => wastedUsd === null];
const BODY: Lack = [
  "whose body is missing, cut or not analysed",
  ({ caveats }) => caveats.some((caveat) => /^request-|^body-|^analysis-failed$/.test(caveat)),
];
const WHOLE_PROMPT: Lack = [
  "whose miss cannot be explained from here",
  ({ causes }) => causes.some(({ id }) => id === "unexplained"),
];

const NUMBER = /^(\d+\.?\d*|\.\d+)$/;

function minHitRate(typed: string): Rule {
  const digits = typed.replace(/%$/, "");
  const least = Number(digits) / (digits === typed ? 1 : 100);
  if (!NUMBER.test(digits) || least > 1)
    throw new InputError("--min-hit-rate takes a share from 0 to 1, such as 0.8, or 80%.");
  return {
    option: "--min-hit-rate",
    needs: [USAGE],
    // Rounded down, so that a rate that fails never reads as the limit.
    breach: ({ totals: { hitRate } }) =>
      hitRate !== null && hitRate < least
        ? `the hit rate is ${Math.floor(hitRate * 1000) / 10}%, under --min-hit-rate ${typed}.`
        : undefined,
  };
}

function maxWasted(typed: string): Rule {
  const digits = typed.replace(/^\$/, "");
  if (!NUMBER.test(digits)) throw new InputError("--max-wasted takes dollars, such as 0.50.");
  return {
    option: "--max-wasted",
    needs: [USAGE, BODY, LOSS, PRICE],
    breach: ({ totals: { wastedUsd } }) =>
      wastedUsd !== null && wastedUsd > Number(digits)
        ? `≈ ${dollars(wastedUsd)} was wasted, over --max-wasted ${typed}.`
        : undefined,
  };
}

function failOn(lists: string[]): Rule {
  const known: string[] = [...new Set([...CAUSES.map(({ id }) => id), ...HYPOTHESIS_IDS]), ...PATTERN_IDS];
  const wanted = lists.flatMap((list) => list.split(",")).map((id) => id.trim());
  const unknown = wanted.find((id) => id !== "any" && !known.includes(id));
  if (unknown !== undefined)
    throw new InputError(`--fail-on does not know "${unknown}". Use any, or some of: ${known.join(", ")}.`);
  const showsWithoutUsage = wanted.every((id) => CAUSES.some((cause) => cause.id === id && cause.needs === "parent"));
  return {
    option: "--fail-on",
    needs: showsWithoutUsage ? [BODY, WHOLE_PROMPT] : [USAGE, BODY, LOSS, WHOLE_PROMPT],
    breach({ findings, requests }) {
      const rows = rowsById(requests);
      const found = findings
        .filter(({ cause, kind }) => wanted.includes(cause) || (wanted.includes("any") && kind === "fix"))
        .map((finding) => `${finding.cause} (${affected(finding, rows).toLowerCase()})`);
      return found.length ? `--fail-on found ${found.join(", ")}.` : undefined;
    },
  };
}

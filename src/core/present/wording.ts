import { groupBy } from "../common/lists.ts";
import { count, dollars, percent, plural } from "../common/words.ts";
import { CAVEATS } from "../contract/caveats.ts";
import { coversSession } from "../contract/prices.ts";
import type { Explanation, Finding, Overview, RequestReport, Totals, Verdict } from "../contract/report.ts";

export const VERDICTS: Record<Verdict, string> = {
  failed: "Failed",
  unknown: "Unknown",
  uncacheable: "Too short to cache",
  first: "First in thread",
  miss: "Miss",
  hit: "Hit",
};

/** "The system prompt contains the time (10:00:00 → 10:01:12)." */
export const describe = ({ what, quote }: Explanation): string =>
  quote ? `${what.replace(/\.$/, "")} (${quote}).` : what;

/** Formats a figure that may not be known; `missing` defaults to the dash that tables use. */
export const known = <T>(value: T | null | undefined, format: (value: T) => string, missing = "–"): string =>
  value === null || value === undefined ? missing : format(value);

/** An estimate in dollars, or in tokens where there is no price. */
export const estimate = (usd: number | null, tokens: number | null): string | null =>
  usd !== null ? `≈ ${dollars(usd)}` : tokens !== null ? `≈ ${plural(tokens, "token")}` : null;

/** "735k": for headline figures, whose exact value stands in a tooltip. */
export function short(value: number): string {
  if (value < 10_000) return count(value);
  return value < 999_500 ? `${Math.round(value / 1000)}k` : `${(value / 1e6).toFixed(value < 1e8 ? 1 : 0)}M`;
}

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 999_950 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const modelName = (model: string | null): string => model ?? "No model named";

/** A cache count, or null where the provider did not report it. */
export const cacheCount = (row: RequestReport, field: "read" | "write"): number | null =>
  row.verdict === "unknown" ? null : (row.usage?.[field] ?? null);

/** All input tokens of a session or group; null when no request in it reported usage. */
export const totalInput = ({ uncached, write, read }: Totals): number | null =>
  uncached === null ? null : uncached + (write ?? 0) + (read ?? 0);

function failureText(status: number, error: string | undefined): string {
  if (status >= 300) return `HTTP ${status}${error ? `, ${error}` : ""}`;
  return error ?? (status ? "an error in the answer" : "no answer");
}

/** The verdict in a few words: a miss goes by its cause. */
export function verdictText({ verdict, causes, caveats: [caveat], status, error }: RequestReport): string {
  const cause = causes[0] && causes[0].title + (causes.length > 1 ? ` +${causes.length - 1}` : "");
  if (verdict === "miss") return cause ?? VERDICTS.miss;
  if (verdict === "failed") return `${VERDICTS.failed}: ${cause ?? failureText(status, error)}`;
  if (verdict === "unknown" && cause) return `Predicted: ${cause}`;
  if (verdict === "unknown" && caveat) return CAVEATS[caveat].label;
  return VERDICTS[verdict];
}

export const KINDS: Record<Finding["kind"], string> = {
  fix: "Fixes",
  pattern: "Patterns across the session",
  unavoidable: "Misses with no fix to offer",
};

/** A pattern that only restates another finding is neither shown nor counted. */
export const standsAlone = ({ explainedBy }: Finding): boolean => explainedBy === undefined;

export const byKind = (findings: Finding[]): [heading: string, findings: Finding[]][] =>
  Object.entries(KINDS).flatMap(([kind, heading]) => {
    const found = findings.filter((finding) => finding.kind === kind && standsAlone(finding));
    return found.length ? [[heading, found]] : [];
  });

/** A finding's title, with its agent unless that is the main one. */
export const titleOf = ({ title, agent }: Finding): string =>
  agent && agent !== "main" ? `${title} (${agent})` : title;

/** What the sentence in `fix` is. */
export const fixLabel = ({ kind }: Finding): string => (kind === "unavoidable" ? "Note" : "Fix");

export const recovers = ({ recoverableUsd, recoverableTokens }: Finding): string | null =>
  (recoverableUsd ?? recoverableTokens ?? 0) > 0 ? estimate(recoverableUsd, recoverableTokens) : null;

/** "2 requests · ≈ 55,917 tokens lost · ≈ $0.19 wasted" */
export const impact = ({ ids, lostTokens, wastedUsd, predicted }: Finding): string =>
  [
    plural(ids.length, "request"),
    lostTokens && `${estimate(null, lostTokens)} lost`,
    wastedUsd && `${estimate(wastedUsd, null)} wasted`,
    predicted && "predicted, since no cache usage was reported",
  ]
    .filter(Boolean)
    .join(" · ");

export interface Headline {
  label: string;
  value: string;
  hint: string;
  alarm?: boolean;
}

/** Whether waste is told in dollars. Otherwise tokens take their place. */
export const inDollars = (totals: Totals): boolean =>
  totals.wastedUsd !== null &&
  coversSession(totals.unpricedLostTokens / (totals.lostTokens ?? 0), totals.unpricedInput / (totalInput(totals) ?? 0));

/** The session in a few figures, waste first. Each says how many requests it covers, unless that is all of them. */
export function headlines(totals: Totals): Headline[] {
  const { wastedUsd, lostTokens, costUsd, savedUsd, hitRate, unknown, unpriced, withoutUsage } = totals;
  const answered = totals.requests - totals.failed;
  const less = (left: number) =>
    left > 0 && left < answered ? ` (in ${count(answered - left)} of ${plural(answered, "request")})` : "";
  const share = (part: number | null, whole: number | null, format: (value: number) => string) =>
    part && whole ? `, ${percent(part / whole)} of ${format(whole)}` : whole ? ` of ${format(whole)}` : "";
  const priced = inDollars(totals);
  const waste = {
    label: priced
      ? `wasted${share(wastedUsd, costUsd, dollars)}${less(Math.max(unpriced, unknown))}`
      : `tokens lost${lostTokens === null ? "" : share(lostTokens, totalInput(totals), short)}${less(unknown)}`,
    value: (lostTokens ? "≈ " : "") + (priced ? known(wastedUsd, dollars) : known(lostTokens, short, "unknown")),
    hint: "Input that was sent before and should have been read from the cache. An estimate.",
    alarm: !!lostTokens,
  };
  const money = (label: string, usd: number | null, hint: string) =>
    usd === null ? [] : [{ label: label + less(unpriced), value: dollars(usd), hint, alarm: usd < 0 }];
  // With every verdict unknown, the zeros in `read` and `write` were never reported.
  const cached = (value: number | null) => (hitRate === null && !value ? null : value);
  const tally = (label: string, value: number | null, left: number) => ({
    label: label + less(left),
    value: known(value, short, "unknown"),
    hint: known(value, (tokens) => plural(tokens, "token"), "Not reported"),
  });
  return [
    waste,
    { label: `hit rate${less(unknown)}`, value: known(hitRate, percent, "unknown"), hint: "Cache read ÷ all input" },
    ...money("cost", priced ? null : costUsd, "What the priced requests cost"),
    ...money("net saving", savedUsd, "The cost with no caching, less the actual cost"),
    tally("cache read", cached(totals.read), totals.withoutCacheUsage),
    tally("cache write", cached(totals.write), totals.withoutCacheUsage),
    tally(hitRate === null ? "input" : "uncached", totals.uncached, withoutUsage),
    tally("output", totals.output, withoutUsage),
  ];
}

/** What the totals leave out. */
export function omissions({ totals, relayed, unreadable, notices, errors }: Overview): string[] {
  const { unpriced, withoutUsage, unknown } = totals;
  return [
    ...notices,
    errors.length > 0 &&
      `Coldbyte itself failed ${plural(errors.length, "time")}, so some results may be missing. Please report this: ${errors[0]?.message}`,
    withoutUsage > 0 && `Token counts and dollars leave out ${plural(withoutUsage, "request")} with no usage.`,
    unpriced > withoutUsage &&
      (totals.costUsd === null
        ? "No request has a price, so figures are in tokens."
        : `Dollar figures leave out ${plural(unpriced - withoutUsage, "request")} with no price.`),
    unknown > 0 &&
      `The hit rate leaves out ${plural(unknown, "request")} ${totals.withoutCacheUsage === unknown ? "with no cache usage" : "whose cache usage cannot be judged"}.`,
    unreadable.length > 0 && `${plural(unreadable.length, "call")} could not be read.`,
    relayed > 0 && `Counted once: ${plural(relayed, "browser call")} that the recorder also saw.`,
  ].filter((text) => text !== false);
}

/** Past this many kinds of failure, the rows say the rest. */
const MOST_FAILURES = 3;

/** How many calls failed and why, and how many lack something and why. */
export function callNotes(rows: RequestReport[]): string[] {
  const failures = groupBy(
    rows.filter(({ verdict }) => verdict === "failed"),
    ({ status, error }) => failureText(status, error),
  );
  const caveats = groupBy(
    rows.flatMap((row) => row.caveats),
    (caveat) => CAVEATS[caveat].text,
  );
  return [
    ...[...failures]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, MOST_FAILURES)
      .map(
        ([why, { length }]) =>
          `${count(length)} of ${plural(rows.length, "request")} failed: ${why.replace(/\.$/, "")}.`,
      ),
    ...[...caveats].map(([text, { length }]) => `${plural(length, "request")}: ${text}`),
  ];
}

export const firstTokenSamples = ({ hits, hitMs, misses, missMs }: NonNullable<Overview["firstToken"]>) => [
  { label: plural(hits, "hit"), ms: hitMs },
  { label: `${count(misses)} ${misses === 1 ? "miss" : "misses"}`, ms: missMs },
];

/** How the figures were reached, and how far they can be trusted. */
export const methodNotes = ({ predictions, method }: Overview): string[] =>
  [
    predictions.of > 0 &&
      `The cache model predicted the reported read in ${count(predictions.right)} of ${plural(predictions.of, "request")} (${percent(predictions.right / predictions.of)}).`,
    "Token counts are as the provider reported them. Figures marked ≈ are estimates.",
    "Wasted is lost tokens × (the price paid − the read price). What a fix recovers is the session's cost less its estimated cost with that fix alone.",
    `Cache rules are as of ${method.rulesDate}. List prices are from ${method.pricesSource}, as of ${method.pricesDate}; a reported cost or your own price takes their place.`,
  ].filter((text) => text !== false);

/** The local time of day. */
export const clock = (epochMs: number): string => new Date(epochMs).toTimeString().slice(0, 8);

/** Whether a price for the model would give this request a cost. */
export const lacksPrice = ({ model, usage, cost, verdict }: RequestReport): boolean =>
  !!model && !!usage && !cost && verdict !== "failed";

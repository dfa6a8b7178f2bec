import { count } from "../core/common/words.ts";
import { CAVEATS } from "../core/contract/caveats.ts";
import type { RequestReport, Verdict } from "../core/contract/report.ts";
import { describe, modelName, VERDICTS, verdictText } from "../core/present/wording.ts";
import { inputOf } from "../core/read/formats/usage.ts";

const SIGNS: Record<Verdict, string> = { hit: "✓", miss: "✕", first: "○", uncacheable: "–", unknown: "?", failed: "!" };
const THREAD_COLOURS = 6;

export function VerdictLabel({ row }: { row: RequestReport }) {
  const text = verdictText(row);
  const labels = new Set(row.caveats.map((caveat) => CAVEATS[caveat].label));
  return (
    <span class={`verdict ${row.verdict}`} title={row.causes.map(describe).join("\n") || text}>
      <i role="img" aria-label={VERDICTS[row.verdict]}>
        {SIGNS[row.verdict]}
      </i>
      {text}
      {[...labels].map((label) => label !== text && <span class="tag">{label}</span>)}
    </span>
  );
}

export function ThreadModel({ row: { thread, model, host, source } }: { row: RequestReport }) {
  return (
    <span title={`Thread ${thread}, ${modelName(model)}, ${host}${source === "server" ? ", sent by the server" : ""}`}>
      <span class={`thread c${thread.charCodeAt(thread.length - 1) % THREAD_COLOURS}`}>{thread}</span>
      {source === "server" && (
        <abbr class="tag" title="Sent by the server">
          S
        </abbr>
      )}{" "}
      {model?.replace(/^.*(\/|claude-)/, "") || host}
    </span>
  );
}

/** As reported, or else as estimated. */
export function inputTokens({ usage, estimate }: RequestReport): number {
  if (usage) return inputOf(usage);
  return estimate ? estimate.uncached + estimate.write + estimate.read : 0;
}

export const largestInput = (rows: RequestReport[]): number =>
  rows.reduce((largest, row) => Math.max(largest, inputTokens(row)), 1);

export const share = (part: number, whole: number): string => `${+((100 * part) / (whole || 1)).toFixed(2)}%`;

/** A request's input as read, lost and new, where `scale` tokens fill the width. */
export function Bar({ row, scale }: { row: RequestReport; scale: number }) {
  if (!row.usage && !row.estimate) return null;
  const drawn = Object.entries(partsOf(row)).filter(([, tokens]) => tokens > 0);
  const label = row.estimate
    ? `Simulated: ≈ ${count(row.estimate.read)} of ${count(inputTokens(row))} read`
    : drawn.map(([name, tokens]) => `${count(tokens)} ${name}`).join(", ") || "No input";
  return (
    <span class="bar" role="img" title={label}>
      {drawn.map(([name, tokens]) => (
        <i class={name} style={{ width: share(tokens, scale) }} />
      ))}
    </span>
  );
}

function partsOf(row: RequestReport): Record<string, number> {
  const input = inputTokens(row);
  if (!row.usage || row.verdict === "unknown") {
    const read = row.estimate?.read ?? 0;
    return { "unreported simulated": read, unreported: input - read };
  }
  const { read } = row.usage;
  const lost = Math.min(row.lostTokens ?? 0, input - read);
  return { read, lost, new: input - read - lost };
}

export function Legend({ of = { read: "read", lost: "lost", new: "new" } }: { of?: Record<string, string> }) {
  return (
    <span class="legend">
      {Object.entries(of).map(([fill, label]) => (
        <span>
          <i class={fill} />
          {label}
        </span>
      ))}
    </span>
  );
}

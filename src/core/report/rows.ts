import type { Quoting } from "../contract/quote.ts";
import type { Caveat, Change, RequestReport } from "../contract/report.ts";
import type { Fault } from "../explain/cause.ts";
import type { Explained } from "../explain/explain.ts";
import type { Bill, Billed } from "../plan/bill.ts";
import { valueOfReading } from "../plan/bill.ts";
import { estimateOf } from "../plan/what-if.ts";
import { inputOf } from "../read/formats/usage.ts";
import type { Alignment } from "../relate/compare/alignment.ts";
import { placeOfEdit } from "../relate/compare/change.ts";
import { isNoChange } from "../relate/turn.ts";
import { expiryOf } from "../simulate/simulate.ts";
import { explanationText, placeText, quoteText } from "./quoting.ts";

/** A request with its row. */
export interface Judged extends Billed {
  row: RequestReport;
}

function rowOf(explained: Explained, thread: number, agent: string, bill: Bill, quoting: Quoting): RequestReport {
  const { turn, outcome, verdict, lostTokens, faults, failures } = explained;
  const { cost, prices } = bill;
  const { call, parent } = turn;
  const { usage } = call.reply;
  const silent =
    verdict === "unknown" &&
    !usage?.cacheReported &&
    !call.caveats.some((caveat) => /^(response-|stream-|body-|partial|misshapen|unsent|approximate)/.test(caveat));
  const caveats: Caveat[] = [
    ...call.caveats,
    ...(silent ? ["no-usage" as const] : []),
    ...(failures.length ? ["analysis-failed" as const] : []),
  ];
  const error = call.failed && call.reply.error && quoteText([{ text: call.reply.error, is: "error" }], quoting);
  const counted = turn.usage && call.rules.rateLimitCounts;
  return {
    id: call.id,
    entry: call.entry,
    number: turn.number,
    startedAt: call.startedAt,
    source: call.source,
    api: call.api,
    host: call.host,
    model: call.model,
    status: call.status,
    error: error || undefined,
    thread: threadName(thread),
    agent,
    parent: parent?.call.entry ?? null,
    parentId: parent?.call.id ?? null,
    usage: usage && { uncached: usage.uncached, write: usage.write, read: usage.read, output: usage.output },
    estimate:
      verdict === "unknown" && !usage?.cacheReported && !call.prompt.body.flaw
        ? estimateOf(outcome, prices)
        : undefined,
    verdict,
    causes: faults.map((fault) => ({ id: fault.cause.id, ...explanationText(fault.describe(), quoting) })),
    change: null,
    lostTokens,
    predictedRead: call.failed || call.partial ? null : outcome.read,
    cost,
    wastedUsd: usage && prices && lostTokens !== null ? valueOfReading(lostTokens, usage, prices) : null,
    firstTokenMs: call.timing.firstTokenMs,
    totalMs: call.timing.totalMs,
    rateLimitInput: usage && counted ? inputOf(usage) - (counted === "unread" ? usage.read : 0) : null,
    expiresAt: outcome.left?.lifetimeMs && turn.usage && !call.rules.lifetimeIsCeiling ? expiryOf(outcome.left) : null,
    providerDiagnosis: call.reply.diagnosis?.match(/^[a-z_]{1,40}$/)?.[0] ?? null,
    caveats,
  };
}

export const firstChangeOf = ({ turn, faults }: Explained, quoting: Quoting): Change | null =>
  turn.alignment?.edits.some((edit) => !isNoChange(turn, edit)) ? changeOf(turn.alignment, faults, quoting) : null;

/** The first edit in cache order. One that is at fault is no branch. */
export function changeOf(alignment: Alignment, faults: Fault[], quoting: Quoting): Change | null {
  const [edit] = alignment.edits;
  if (!edit) return null;
  return {
    ...placeText(placeOfEdit(alignment, edit), quoting),
    branch: edit.branch && !faults.some(({ edits }) => edits?.[0] === edit),
  };
}

/** A to Z, then AA and on. */
const threadName = (index: number): string =>
  (index < 26 ? "" : threadName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

/** Spelled out, since an object that is spread together is larger, and slower to make and to read. */
export function judged(explained: Explained, thread: number, agent: string, bill: Bill, quoting: Quoting): Judged {
  const { turn, outcome, verdict, lostTokens, faults, latentFaults, failures } = explained;
  const row = rowOf(explained, thread, agent, bill, quoting);
  return { turn, outcome, verdict, lostTokens, faults, latentFaults, failures, thread, agent, bill, row };
}

import type { Quoting } from "../contract/quote.ts";
import type { Caveat, RequestReport } from "../contract/report.ts";
import { inputOf } from "../read/formats/usage.ts";
import type { Step } from "../step.ts";
import { type Bill, valueOfReading } from "./bill.ts";
import { explanationText, placeText, quoteText } from "./quoting.ts";

/** A request with its price and its row. */
export interface Judged {
  step: Step;
  bill: Bill;
  row: RequestReport;
}

export function rowOf(step: Step, { cost, prices }: Bill, quoting: Quoting): RequestReport {
  const { call, parent, verdict, lostTokens } = step;
  const { usage } = call.reply;
  const entry = step.stored.at(-1);
  const silent =
    verdict === "unknown" &&
    !usage?.cacheReported &&
    !call.caveats.some((caveat) => /^(response-|stream-|body-|partial)/.test(caveat));
  const caveats: Caveat[] = [
    ...call.caveats,
    ...(silent ? ["no-usage" as const] : []),
    ...(step.damaged ? ["analysis-failed" as const] : []),
  ];
  const error = call.failed && call.reply.error && quoteText([{ text: call.reply.error, is: "error" }], quoting);
  const counted = step.usage && call.rules.rateLimitCounts;
  return {
    id: call.id,
    entry: call.entry,
    number: step.number,
    startedAt: call.startedAt,
    source: call.source,
    api: call.api,
    host: call.host,
    model: call.model,
    status: call.status,
    ...(error && { error }),
    thread: threadName(step.thread),
    parent: parent?.call.entry ?? null,
    parentId: parent?.call.id ?? null,
    usage: usage && { uncached: usage.uncached, write: usage.write, read: usage.read, output: usage.output },
    verdict,
    causes: step.faults.map((fault) => ({ id: fault.id, ...explanationText(fault, quoting) })),
    change: step.change && { ...placeText(step.change, quoting), branch: step.change.branch },
    lostTokens,
    predictedRead: step.predictedRead,
    cost,
    wastedUsd: usage && prices && lostTokens !== null ? valueOfReading(lostTokens, usage, prices) : null,
    firstTokenMs: call.timing.firstTokenMs,
    totalMs: call.timing.totalMs,
    rateLimitInput: usage && counted ? inputOf(usage) - (counted === "unread" ? usage.read : 0) : null,
    expiresAt:
      entry?.lifetimeMs && step.usage && !call.rules.lifetimeIsCeiling ? call.startedAt + entry.lifetimeMs : null,
    providerDiagnosis: call.reply.diagnosis?.match(/^[a-z_]{1,40}$/)?.[0] ?? null,
    caveats,
  };
}

/** A to Z, then AA and on. */
const threadName = (index: number): string =>
  (index < 26 ? "" : threadName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

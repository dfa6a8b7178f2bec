import { tryParse } from "../../core/common/json/scan.ts";
import { sum } from "../../core/common/lists.ts";
import type { Timing } from "../../core/contract/exchange.ts";
import { decodeReply } from "../../core/read/formats/formats.ts";
import type { Entry } from "./types.ts";

/** HAR writes -1 for what it does not know. */
const known = (ms: unknown): number | null => (typeof ms === "number" && ms > 0 ? Math.round(ms) : null);

export function timingOf(entry: Entry, startedAt: number): Timing {
  const { blocked, dns, connect, send, wait } = entry.timings ?? {};
  return {
    headersMs: known(wait) && sum([blocked, dns, connect, send, wait], (ms) => known(ms) ?? 0),
    firstTokenMs: known(entry._firstTokenMs ?? firstTokenAt(entry) - startedAt),
    totalMs: totalOf(entry, startedAt),
  };
}

/** Chromium's time for a stream that never ended stops at its headers, so the last event may say more. */
function totalOf({ time, _eventSourceMessages: messages }: Entry, startedAt: number): number | null {
  const lastEventMs = known((messages?.at(-1)?.time ?? 0) * 1000 - startedAt);
  return known(Math.max(known(time) ?? 0, lastEventMs ?? 0));
}

/** A stream opens with events that say nothing yet; the first token is the first event that adds to the answer. */
function firstTokenAt({ _eventSourceMessages: messages }: Entry): number {
  const opening = (messages ?? []).slice(0, 40);
  const events = opening.map(({ eventName = "", data = "" }) => ({ name: eventName, data: tryParse(data) }));
  return (opening.find((_, i) => decodeReply(events.slice(0, i + 1), {}).answer)?.time ?? Number.NaN) * 1000;
}

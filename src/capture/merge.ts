import { hash } from "../core/common/hash.ts";
import { tryParse } from "../core/common/json/scan.ts";
import { getOrAdd } from "../core/common/lists.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { eventsOf } from "../core/read/formats/events.ts";
import { decodeReply } from "../core/read/formats/formats.ts";
import { LogReader, type LogRecord, LogWriter } from "./log.ts";

type Session = AsyncIterable<Exchange> | Iterable<Exchange>;

/**
 * Joins sessions into one. Ids get their session's number in front, and entries count on from the session before.
 * A call that is in several comes once, as its most complete copy.
 */
export async function* mergeSessions(sessions: Session[]): AsyncIterable<Exchange> {
  const calls = new Calls();
  // A copy that lacks something waits, packed, in case a later session has it whole.
  const waiting = new Map<Sighting, LogRecord>();
  const [writer, reader] = [new LogWriter(), new LogReader()];
  let entries = 0;

  for (const [session, exchanges] of sessions.entries()) {
    const firstEntry = entries;
    for await (const original of exchanges) {
      const exchange = { ...original, id: `${session + 1}/${original.id}`, entry: firstEntry + original.entry };
      entries = Math.max(entries, exchange.entry + 1);
      const seen = sightingOf(exchange, session);
      const twin = calls.twinOf(seen);
      if (twin && twin.lack <= seen.lack) continue;
      if (twin) waiting.delete(twin);
      calls.add(seen, twin);
      if (!seen.lack) yield exchange;
      else {
        const record = writer.pack(exchange);
        reader.add(record);
        waiting.set(seen, record);
      }
    }
  }
  for (const record of waiting.values()) yield reader.unpack(record);
}

/** What tells one call from another. */
interface Sighting extends Pick<Exchange, "source" | "startedAt" | "status"> {
  /** The last session that it was seen in. Within one session, like calls are separate calls. */
  session: number;
  totalMs: number;
  /** A hash of the request, whatever its spacing and escapes. Null if it is not the whole request that was sent. */
  request: number | null;
  answerId: string | undefined;
  /** 0 for a whole copy, and more for one that is of less use. */
  lack: number;
}

function sightingOf(exchange: Exchange, session: number): Sighting {
  const { source, startedAt, status, timing, gaps, body, responseHeaders } = exchange;
  const reply = decodeReply(eventsOf(exchange), responseHeaders);
  const isAsSent = gaps.every((gap) => gap.startsWith("response"));
  return {
    session,
    source,
    startedAt,
    status,
    totalMs: timing.totalMs ?? 0,
    request: isAsSent ? hash(JSON.stringify(tryParse(String(body)) ?? body)) : null,
    answerId: reply.id,
    lack: (isAsSent ? 0 : 2) + (reply.usage || status >= 400 ? 0 : 4) + (reply.finished ? 0 : 1),
  };
}

/** Providers' ids are longer than this. Shorter ones come from local servers and mocks, which repeat them. */
const UNIQUE_ID_LENGTH = 20;
/** Two programs on one machine note a call's start within this of each other. */
const SAME_MACHINE_MS = 1000;
/** Clocks on different machines. */
const CLOCK_SKEW_MS = 5000;

const uniqueId = ({ answerId = "" }: Sighting) => (answerId.length >= UNIQUE_ID_LENGTH ? answerId : undefined);

function isSameCall(a: Sighting, b: Sighting): boolean {
  const apart = Math.abs(a.startedAt - b.startedAt);
  if (a.answerId && b.answerId && a.answerId !== b.answerId) return false;
  if (a.request !== null && b.request !== null && a.request !== b.request) return false;
  // Some logs note the time of the answer.
  if (uniqueId(a) && uniqueId(b)) return apart <= CLOCK_SKEW_MS + Math.max(a.totalMs, b.totalMs);
  if (a.status && b.status && a.status !== b.status) return false;
  const isAlike = (a.request !== null && b.request !== null) || Boolean(a.answerId && b.answerId);
  // A retry has the same text and comes soon after, so one observer's copies must agree to the millisecond.
  return isAlike ? apart <= (a.source === b.source ? 0 : SAME_MACHINE_MS) : apart === 0 && a.totalMs === b.totalMs;
}

/** The calls so far, by their id and by the second in which they started. */
class Calls {
  private readonly index = new Map<string | number, Set<Sighting>>();

  /** Each call stands for one call of a later session at most. */
  twinOf(seen: Sighting): Sighting | undefined {
    const second = secondOf(seen);
    const distance = (other: Sighting) => Math.abs(other.startedAt - seen.startedAt);
    const [twin] = [uniqueId(seen) ?? "", second - 1, second, second + 1]
      .flatMap((key) => [...(this.index.get(key) ?? [])])
      .filter((other) => other.session < seen.session && isSameCall(other, seen))
      .sort((a, b) => distance(a) - distance(b));
    if (twin) twin.session = seen.session;
    return twin;
  }

  add(seen: Sighting, replaced: Sighting | undefined): void {
    if (replaced) for (const key of keysOf(replaced)) this.index.get(key)?.delete(replaced);
    for (const key of keysOf(seen)) getOrAdd(this.index, key, () => new Set()).add(seen);
  }
}

const secondOf = ({ startedAt }: Sighting) => Math.floor(startedAt / SAME_MACHINE_MS);
const keysOf = (seen: Sighting) => [uniqueId(seen) ?? [], secondOf(seen)].flat();

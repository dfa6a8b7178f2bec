import { type LogRecord, LogWriter } from "../capture/log.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { type Batch, toBatch } from "./batch.ts";
import { appendBatches } from "./sessions.ts";

/** Enough to compress well, and few enough that the first rows need no waiting for. */
const CALLS_PER_BATCH = 50;

/**
 * Stores a whole session in one transaction, so a failure leaves nothing. Gives its id, or null if it is empty.
 * `notices` may grow while the exchanges are read.
 */
export async function importSession(
  name: string,
  exchanges: AsyncIterable<Exchange>,
  notices: string[],
): Promise<string | null> {
  const id = crypto.randomUUID();
  const log = new LogWriter();
  const records: LogRecord[] = [];
  const batches: Batch[] = [];
  const seal = async () => batches.push(await toBatch(id, batches.length, records.splice(0)));
  let startedAt = Infinity;
  for await (const exchange of exchanges) {
    startedAt = Math.min(startedAt, exchange.startedAt);
    if (records.push(log.pack(exchange)) === CALLS_PER_BATCH) await seal();
  }
  if (records.length > 0) await seal();
  if (!batches[0]) return null;
  batches[0].notices = notices;
  await appendBatches({ id, name, startedAt }, batches);
  return id;
}

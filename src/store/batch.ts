import type { LogRecord } from "../capture/log.ts";

/** A stretch of a session's log. Later batches refer to text in earlier ones, never to another session's. */
export interface Batch {
  sessionId: string;
  index: number;
  /** How many records it holds. */
  calls: number;
  /** A JSON array of LogRecords, gzipped. */
  data: ArrayBuffer;
  /** What the capture lost or left out, for `Analysis.addNotice`. */
  notices?: string[];
  /** The recorder's own ids for the calls in it that came from one. */
  recorderIds?: string[];
}

export async function toBatch(sessionId: string, index: number, records: LogRecord[]): Promise<Batch> {
  const data = await through(JSON.stringify(records), new CompressionStream("gzip")).arrayBuffer();
  return { sessionId, index, calls: records.length, data };
}

export function recordsOf(batch: Batch): Promise<LogRecord[]> {
  return through(batch.data, new DecompressionStream("gzip")).json();
}

const through = (input: BodyInit, codec: GenericTransformStream) =>
  new Response(new Response(input).body?.pipeThrough(codec));

// The recorder's second thread. Parsing, masking, writing and analysis happen here, so that no stream waits for them.
import { workerData } from "node:worker_threads";
import { expose } from "comlink";
import { EntryReader, mayBeCall } from "../capture/entry.ts";
import { LogWriter } from "../capture/log.ts";
import { Analysis } from "../core/analysis.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import type { CustomPrices } from "../core/contract/prices.ts";
import type { Report, RequestReport } from "../core/contract/report.ts";
import type { Call } from "./call.ts";
import { entryOf } from "./entry.ts";
import { SessionFile } from "./session-file.ts";

export interface Session {
  /** The session file, which must not exist. Without one, calls go only to the feed. */
  out?: string;
  prices?: CustomPrices;
}

export type RecorderEvent = { row: RequestReport } | { notice: string };

export interface Outcome {
  report: Report;
  /** Calls that the session file lacks because it could not be written. */
  unsaved: number;
}

/** Calls that end together are all written before any is analysed, since their clients wait for the writing. */
const ANALYSIS_DELAY_MS = 20;

const reader = new EntryReader();
const log = new LogWriter();
const analysis = new Analysis({});
let file: SessionFile | undefined;
let fresh: Exchange[] = [];
let count = 0;

/** Events share the port with the answers, so that no line arrives after the summary. */
const tell = (event: RecorderEvent): void => workerData.postMessage({ event });

function analyse(): void {
  const exchanges = fresh;
  fresh = [];
  try {
    for (const exchange of exchanges) analysis.add(exchange);
    const ids = new Set(exchanges.map(({ id }) => id));
    for (const row of analysis.takeRows().rows) if (ids.has(row.id)) tell({ row });
  } catch (error) {
    tell({ notice: `A call was recorded and could not be analysed: ${(error as Error).message}` });
  }
}

const recording = {
  start({ out, prices }: Session): void {
    if (prices) analysis.setPrices(prices);
    if (out !== undefined) file = new SessionFile(out);
  },

  /** Returns the call's record; none if it was not inference. */
  store(call: Call): string | undefined {
    const entry = entryOf(call);
    const [exchange] = mayBeCall(entry) ? reader.read(entry, count, "server") : [];
    if (!exchange) return undefined;
    count++;
    const record = JSON.stringify(log.pack(exchange));
    try {
      file?.append(record);
    } catch (error) {
      tell({ notice: `The session file cannot be written (${(error as Error).message}). Calls wait in memory.` });
    }
    if (fresh.push(exchange) === 1) setTimeout(analyse, ANALYSIS_DELAY_MS);
    return record;
  },

  finish(): Outcome {
    const unsaved = file?.close() ?? 0;
    analyse();
    return { report: analysis.report(), unsaved };
  },
};

export type RecordingWorker = typeof recording;

expose(recording, workerData);

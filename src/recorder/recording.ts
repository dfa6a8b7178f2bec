import { setImmediate as nextTurn } from "node:timers/promises";
import { plural } from "../core/common/words.ts";
import type { CustomPrices } from "../core/contract/prices.ts";
import type { Quoting } from "../core/contract/quote.ts";
import type { Report, RequestReport } from "../core/contract/report.ts";
import type { Call, CallHead, Destination } from "./call.ts";
import { Thread } from "./thread.ts";

export interface RecordingOptions {
  /** The session file, which must not exist. Without one, calls go only to the feed. */
  out?: string;
  prices?: CustomPrices;
  quoting?: Quoting;
  /** Gets each call soon after it has ended. */
  onRow?: (row: RequestReport) => void;
  onTrouble?: (text: string) => void;
}

export interface Outcome {
  report: Report;
  /** Calls that the session file lacks because it could not be written. */
  unsaved: number;
}

/** So few that the analysis soon gives way when calls end again. */
const LINES_PER_TURN = 20;

/** Takes the copies of calls to the thread that writes them, and their lines on to the thread that analyses them. */
export class Recording implements Destination {
  private readonly writer = new Thread("writer");
  private readonly analyst = new Thread("analyst");
  private readonly storing = new Set<Promise<void>>();
  private readonly unanalysed: string[] = [];
  private analysing: Promise<void> | undefined;
  private readonly told = new Set<string>();
  private analysisFailure: Error | undefined;
  private lost = 0;

  constructor(
    private readonly options: RecordingOptions,
    private readonly onLine: (line: string) => void,
  ) {}

  async start(): Promise<void> {
    const { out, prices = {} } = this.options;
    this.analyst.run((analyst) => analyst.setPrices(prices)).catch((error) => this.failAnalysis(error));
    if (out !== undefined) await this.writer.run((writer) => writer.open(out));
  }

  addPart(id: number, head: CallHead, events: Uint8Array): void {
    this.writer
      .run((writer) => writer.addPart(id, head, events))
      .catch((error) => this.tell(`Part of a response could not be recorded: ${error.message}`));
  }

  store(call: Call): Promise<void> {
    const stored = this.write(call).finally(() => {
      this.storing.delete(stored);
      this.analyse();
    });
    this.storing.add(stored);
    return stored;
  }

  /** Rejects if the analysis failed. The file is closed all the same. */
  async finish(): Promise<Outcome> {
    try {
      while (this.storing.size || this.analysing) await Promise.all([...this.storing, this.analysing]);
      const unsaved = await this.writer.run((writer) => writer.close());
      if (this.analysisFailure)
        throw new Error(`The calls were saved, but not analysed: ${this.analysisFailure.message}`);
      const notices = this.lost ? [`${plural(this.lost, "call")} passed and could not be recorded.`] : [];
      return { unsaved, report: await this.analyst.run((analyst) => analyst.report(this.options.quoting, notices)) };
    } finally {
      await this.stop();
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.writer.stop(), this.analyst.stop()]);
  }

  private async write(call: Call): Promise<void> {
    try {
      // The bytes that are ready leave before the call is copied to the other thread.
      await nextTurn();
      const { line, failure } = await this.writer.run((writer) => writer.store(call));
      if (failure) this.tell(`The session file cannot be written (${failure}). Calls wait in memory.`);
      if (line) {
        this.onLine(line);
        this.unanalysed.push(line);
      }
    } catch (error) {
      this.lost++;
      this.tell(`A call passed and could not be recorded: ${(error as Error).message}`);
    }
  }

  /** Clients wait for the writing and nobody waits for the analysis, so that goes on only in between. */
  private analyse(): void {
    if (this.analysing || this.storing.size || !this.unanalysed.length) return;
    const { onRow } = this.options;
    const lines = this.unanalysed.splice(0, LINES_PER_TURN);
    this.analysing = this.analyst
      .run((analyst) => analyst.add(lines, onRow !== undefined))
      .then(
        (rows) => {
          for (const row of rows) onRow?.(row);
        },
        (error) => this.failAnalysis(error),
      )
      .finally(() => {
        this.analysing = undefined;
        this.analyse();
      });
  }

  private failAnalysis(error: Error): void {
    this.analysisFailure ??= error;
    this.tell(`Calls are recorded, and could not be analysed: ${error.message}`);
  }

  private tell(text: string): void {
    if (!this.told.has(text)) this.options.onTrouble?.(text);
    this.told.add(text);
  }
}

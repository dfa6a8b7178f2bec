import { LogReader, type LogRecord } from "../capture/log.ts";
import { Analysis } from "../core/analysis.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import type { Overview, RequestReport } from "../core/contract/report.ts";
import { readPrices } from "../store/prices.ts";
import { type LogConsumer, SessionReader } from "../store/reader.ts";
import { saveTotals } from "../store/sessions.ts";
import { coalesce, TimeSlice } from "../store/time.ts";
import type { Update } from "../ui/host.ts";

/** Few enough for the panel to take in without a long task. */
const ROWS_PER_UPDATE = 250;

type Viewer = (update: Update) => unknown;

/** A session's analysis, kept level with its log. Live, reopened and imported sessions all come through here. */
export class AnalysedSession implements LogConsumer {
  readonly id: string;
  readonly analysis = new Analysis();
  readonly #log = new LogReader();
  readonly #records = new Map<string, LogRecord>();
  readonly #reader: SessionReader;
  readonly #slice = new TimeSlice();
  readonly #sumUpSoon = coalesce(() => this.#sumUp(), 50);
  readonly #priced = this.reprice();
  #viewer: Viewer | null = null;
  #rowsSent = 0;
  #failure: string | null = null;

  constructor(id: string) {
    this.id = id;
    this.#reader = new SessionReader(id, this);
  }

  /** Sends the viewer what has been analysed so far, and from then on every change. */
  show(viewer: Viewer): void {
    this.#viewer = viewer;
    this.analysis.takeRows();
    this.#sendRows(0, this.analysis.report("unmasked").requests);
    if (this.#failure) this.fail(this.#failure);
  }

  /** Resolves once all that is stored has been analysed and shown, and its totals are stored. */
  async catchUp(): Promise<Overview> {
    await this.#priced;
    await this.#reader.catchUp();
    return this.#sumUp();
  }

  async reprice(): Promise<void> {
    try {
      this.analysis.setPrices(await readPrices());
    } catch (error) {
      this.fail((error as Error).message);
    }
    if (this.#records.size > 0) this.onCaughtUp();
  }

  hide(): void {
    this.#viewer = null;
  }

  close(): void {
    this.hide();
    this.#reader.close();
  }

  exchange(id: string): Exchange {
    const record = this.#records.get(id);
    if (!record) throw new Error("That request is not in the open session.");
    return this.#log.unpack(record);
  }

  *exchanges(): Generator<Exchange> {
    for (const record of [...this.#records.values()]) yield this.#log.unpack(record);
  }

  async take(record: LogRecord): Promise<void> {
    if (this.#slice.over) {
      this.#sendChangedRows();
      await this.#slice.next();
    }
    this.#log.add(record);
    this.#records.set(record.exchange.id, record);
    this.analysis.add(this.#log.unpack(record));
  }

  addNotice(text: string): void {
    this.analysis.addNotice(text);
  }

  onCaughtUp(): void {
    this.#sendChangedRows();
    this.#sumUpSoon();
  }

  fail(message: string): void {
    this.#failure = message;
    this.#viewer?.({ type: "error", message });
  }

  #sendChangedRows(): void {
    if (!this.#viewer) return;
    const { from, rows } = this.analysis.takeRows();
    this.#sendRows(from, rows);
  }

  #sendRows(from: number, rows: RequestReport[]): void {
    if (rows.length === 0 && from < this.#rowsSent) this.#viewer?.({ type: "rows", from, rows });
    this.#rowsSent = from + rows.length;
    for (let start = 0; start < rows.length; start += ROWS_PER_UPDATE) {
      this.#viewer?.({ type: "rows", from: from + start, rows: rows.slice(start, start + ROWS_PER_UPDATE) });
    }
  }

  async #sumUp(): Promise<Overview> {
    this.#sendChangedRows();
    const overview = this.analysis.overview();
    const saved = saveTotals(this.id, overview.totals, this.#reader.batches).catch((error: Error) =>
      this.fail(error.message),
    );
    await Promise.all([this.#viewer?.({ type: "overview", overview }), saved]);
    return overview;
  }
}

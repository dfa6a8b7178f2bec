import { LogReader, type LogRecord } from "../capture/log.ts";
import { Analysis } from "../core/analysis.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import type { Overview, RequestReport } from "../core/contract/report.ts";
import { totalsOf } from "../core/report/totals.ts";
import { readPrices } from "../store/prices.ts";
import { type LogConsumer, SessionReader } from "../store/reader.ts";
import { saveTotals } from "../store/sessions.ts";
import { coalesce, sleep, TimeSlice } from "../store/time.ts";
import type { Update } from "../ui/host.ts";
import { Planner } from "./planner.ts";

/** Few enough for the panel to take in without a long task. */
const ROWS_PER_UPDATE = 250;

/** Calls that come within this share a sum and a plan. */
const SUM_UP_MS = 50;

type Viewer = (update: Update) => unknown;

/** A session's analysis, kept level with its log. Live, reopened and imported sessions all come through here. */
export class AnalysedSession implements LogConsumer {
  readonly id: string;
  readonly analysis = new Analysis();
  readonly planner = new Planner(this.analysis, () => this.#reader.idle());
  readonly notices: string[] = [];
  readonly #log = new LogReader();
  readonly #records = new Map<string, LogRecord>();
  readonly #reader: SessionReader;
  readonly #slice = new TimeSlice();
  readonly #saveTotalsSoon = coalesce(() => this.#saveTotals(), SUM_UP_MS);
  readonly #priced = this.reprice();
  #viewer: Viewer | null = null;
  #rows: RequestReport[] = [];
  #overviewSent: Overview | undefined;
  #planIsDue = false;
  #failure: string | null = null;

  constructor(id: string) {
    this.id = id;
    this.#reader = new SessionReader(id, this);
  }

  /** Sends the viewer what has been analysed so far, and from then on every change. Resolves once it has it all. */
  async show(viewer: Viewer): Promise<void> {
    this.#viewer = viewer;
    this.#overviewSent = undefined;
    this.#sendRows(0, this.#rows);
    if (this.#failure) this.fail(this.#failure);
    await this.catchUp();
    await this.#sendOverview();
  }

  /** Resolves once all that is stored has been analysed, and its totals are stored. */
  async catchUp(): Promise<void> {
    await this.#priced;
    await this.#reader.catchUp();
    await this.#saveTotals();
  }

  async reprice(): Promise<void> {
    try {
      this.analysis.setPrices(await readPrices());
      this.planner.outdate();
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
      if (this.#viewer) this.#updateRows();
      await this.#slice.next();
    }
    this.#log.add(record);
    this.#records.set(record.exchange.id, record);
    this.analysis.add(this.#log.unpack(record));
    this.planner.outdate();
  }

  addNotice(text: string): void {
    this.notices.push(text);
    this.analysis.addNotice(text);
    this.planner.outdate();
  }

  onCaughtUp(): void {
    this.#updateRows();
    this.#saveTotalsSoon();
    void this.#sendOverviewSoon();
  }

  fail(message: string): void {
    this.#failure = message;
    this.#viewer?.({ type: "error", message });
  }

  #updateRows(): void {
    const { from, rows } = this.analysis.takeRows();
    if (rows.length === 0 && from < this.#rows.length) this.#viewer?.({ type: "rows", from, rows });
    this.#rows = this.#rows.slice(0, from).concat(rows);
    this.#sendRows(from, rows);
  }

  #sendRows(from: number, rows: RequestReport[]): void {
    for (let start = 0; start < rows.length; start += ROWS_PER_UPDATE) {
      this.#viewer?.({ type: "rows", from: from + start, rows: rows.slice(start, start + ROWS_PER_UPDATE) });
    }
  }

  async #saveTotals(): Promise<void> {
    this.#updateRows();
    await saveTotals(this.id, totalsOf(this.#rows), this.#reader.batches).catch((error: Error) =>
      this.fail(error.message),
    );
  }

  async #sendOverviewSoon(): Promise<void> {
    if (this.#planIsDue) return;
    this.#planIsDue = true;
    await sleep(SUM_UP_MS);
    await this.planner.rested();
    this.#planIsDue = false;
    await this.#sendOverview();
  }

  /** A session that nobody looks at needs no plan. */
  async #sendOverview(): Promise<void> {
    if (!this.#viewer) return;
    const { overview } = await this.planner.current();
    if (overview === this.#overviewSent) return;
    this.#overviewSent = overview;
    this.#updateRows();
    await this.#viewer?.({ type: "overview", overview });
  }
}

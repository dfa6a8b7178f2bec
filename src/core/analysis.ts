import type { Exchange } from "./contract/exchange.ts";
import type { CustomPrices } from "./contract/prices.ts";
import type { Quoting } from "./contract/quote.ts";
import type { Overview, Report, RequestReport, Unreadable } from "./contract/report.ts";
import type { BlockView, Comparison } from "./contract/views.ts";
import { PRICES_DATE, PRICES_SOURCE, PriceList } from "./providers/prices/rates.ts";
import { RULES_DATE } from "./providers/table.ts";
import { Splitter } from "./read/body/splitter.ts";
import { readCall, UnreadableError } from "./read/call.ts";
import { type CacheOperation, isCachedContentsPath, readCacheOperation } from "./read/formats/gemini-caches.ts";
import { CallOrder } from "./relate/call-order.ts";
import { billOf } from "./report/bill.ts";
import { explicitCachesOf } from "./report/explicit-caches.ts";
import { findingsOf } from "./report/findings.ts";
import { groupsOf } from "./report/groups.ts";
import { compareSteps, viewBlocks } from "./report/inspect.ts";
import { type Judged, rowOf } from "./report/rows.ts";
import { firstTokenOf, predictionsOf } from "./report/statistics.ts";
import { totalsOf } from "./report/totals.ts";
import type { Step } from "./step.ts";
import { Timeline } from "./timeline.ts";

/** One session's analysis. Exchanges may arrive in any order; the work is done when a result is asked for. */
export class Analysis {
  private readonly splitter = new Splitter();
  private readonly order = new CallOrder();
  private readonly unreadable: Unreadable[] = [];
  private readonly notices: string[] = [];
  private readonly cacheOperations: CacheOperation[] = [];
  private timeline = new Timeline();
  private prices: PriceList;
  private judged: Judged[] = [];
  private taken = 0;

  constructor({ prices = {} }: { prices?: CustomPrices } = {}) {
    this.prices = new PriceList(prices);
  }

  add(exchange: Exchange): void {
    const { id, entry, startedAt } = exchange;
    const { host, pathname } = new URL(exchange.url);
    try {
      if (!isCachedContentsPath(pathname)) this.order.add(readCall(exchange, this.splitter.split(exchange.body)));
      else this.cacheOperations.push(...[readCacheOperation(exchange) ?? []].flat());
    } catch (error) {
      const reason =
        error instanceof UnreadableError ? error.message : "The request has a shape that its format does not allow.";
      this.unreadable.push({ id, entry, startedAt, host, reason });
    }
  }

  /** Records, in a sentence that quotes no captured text, something that the capture lacks. */
  addNotice(text: string): void {
    this.notices.push(text);
  }

  setPrices(prices: CustomPrices): void {
    this.prices = new PriceList(prices);
    this.judged = [];
    this.taken = 0;
  }

  /** The rows that are new or have changed since the last call. They replace every row from `from` on. */
  takeRows(): { from: number; rows: RequestReport[] } {
    const session = this.judgedRows();
    const from = this.taken;
    this.taken = session.length;
    return { from, rows: session.slice(from).map(({ row }) => row) };
  }

  /** For the panel, as are the rows above: these quote without masking. */
  overview(): Overview {
    return this.overviewOf(this.judgedRows(), "unmasked");
  }

  private overviewOf(session: Judged[], quoting: Quoting): Overview {
    return {
      schema: 1,
      totals: totalsOf(session.map(({ row }) => row)),
      findings: findingsOf(session, quoting),
      groups: groupsOf(session),
      unreadable: this.unreadable.toSorted((a, b) => a.startedAt - b.startedAt || a.entry - b.entry),
      notices: [...this.notices],
      explicitCaches: explicitCachesOf(this.cacheOperations, session, this.prices),
      predictions: predictionsOf(session),
      firstToken: firstTokenOf(session),
      relayed: this.order.relayed,
      method: { rulesDate: RULES_DATE, pricesDate: PRICES_DATE, pricesSource: PRICES_SOURCE },
    };
  }

  report(quoting: Quoting = "safe"): Report {
    const session = this.catchUp().map((step) => this.judge(step, quoting));
    const { schema, totals, ...rest } = this.overviewOf(session, quoting);
    return { schema, totals, requests: session.map(({ row }) => row), ...rest };
  }

  blocks(id: string): BlockView[] {
    const step = this.stepOf(id);
    return step ? viewBlocks(step) : [];
  }

  compare(id: string, againstId: string): Comparison {
    const [step, against] = [this.stepOf(id), this.stepOf(againstId)];
    if (!step || !against) throw new Error("That request is not in this session.");
    return compareSteps(step, against);
  }

  private stepOf(id: string): Step | undefined {
    return this.catchUp().findLast(({ call }) => call.id === id);
  }

  private catchUp(): Step[] {
    const { calls } = this.order;
    const valid = this.order.takeUnchanged();
    if (!this.timeline.rewind(valid)) this.timeline = new Timeline();
    const { steps } = this.timeline;
    this.judged.length = Math.min(this.judged.length, steps.length);
    this.taken = Math.min(this.taken, valid);

    for (const call of calls.slice(steps.length)) {
      this.timeline.append(call, calls.length - steps.length - 1, this.order.reportsCache(call));
    }
    return steps;
  }

  private judgedRows(): Judged[] {
    for (const step of this.catchUp().slice(this.judged.length)) this.judged.push(this.judge(step, "unmasked"));
    return this.judged;
  }

  private judge(step: Step, quoting: Quoting): Judged {
    const bill = billOf(step, this.prices);
    return { step, bill, row: rowOf(step, bill, quoting) };
  }
}

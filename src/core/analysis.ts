import { nth } from "./common/lists.ts";
import type { Steps } from "./common/steps.ts";
import { finish } from "./common/steps.ts";
import { urlOf } from "./common/url.ts";
import type { Exchange } from "./contract/exchange.ts";
import type { CustomPrices } from "./contract/prices.ts";
import type { Quoting } from "./contract/quote.ts";
import type { Overview, Report, RequestReport, Unreadable } from "./contract/report.ts";
import type { BlockView, Comparison } from "./contract/views.ts";
import type { Explained } from "./explain/explain.ts";
import { explain } from "./explain/explain.ts";
import { HypothesisTester } from "./explain/hypotheses/test.ts";
import { billOf } from "./plan/bill.ts";
import { Fixes } from "./plan/fixes.ts";
import { plan } from "./plan/plan.ts";
import { problemsOf } from "./plan/problems.ts";
import { PRICES_DATE, PRICES_SOURCE, PriceList } from "./providers/prices/rates.ts";
import { RULES_DATE } from "./providers/table.ts";
import { UnreadableError } from "./read/call.ts";
import { CallReader } from "./read/call-reader.ts";
import { type CacheOperation, isCachedContentsPath, readCacheOperation } from "./read/formats/gemini-caches.ts";
import { agentNamesOf } from "./relate/agents.ts";
import { CallOrder } from "./relate/call-order.ts";
import { Relations } from "./relate/relate.ts";
import { threadsOf } from "./relate/threads.ts";
import type { Turn } from "./relate/turn.ts";
import { explicitCachesOf } from "./report/explicit-caches.ts";
import { findingsOf } from "./report/findings.ts";
import { agentsOf, groupsOf } from "./report/groups.ts";
import { compareTurns, viewBlocks } from "./report/inspect.ts";
import { planOf } from "./report/plan.ts";
import type { Failure } from "./report/quoting.ts";
import { errorText } from "./report/quoting.ts";
import type { Judged } from "./report/rows.ts";
import { firstChangeOf, judged } from "./report/rows.ts";
import { firstTokenOf, predictionsOf } from "./report/statistics.ts";
import { totalsOf } from "./report/totals.ts";
import type { SentRequest } from "./simulate/as-sent.ts";
import { asSent } from "./simulate/as-sent.ts";
import type { Outcome } from "./simulate/simulate.ts";
import { simulate } from "./simulate/simulate.ts";

/** One session's analysis. Exchanges may arrive in any order; the work is done when a result is asked for. */
export class Analysis {
  private readonly reader = new CallReader();
  private readonly order = new CallOrder();
  private readonly unreadable: Unreadable[] = [];
  private readonly notices: string[] = [];
  private readonly failures: Failure[] = [];
  private readonly cacheOperations: CacheOperation[] = [];
  private readonly explained: Explained[] = [];
  private readonly hypotheses = new HypothesisTester();
  private relations = new Relations();
  private outcomes = simulate<SentRequest>([]);
  private prices: PriceList;

  /** The rows that the panel has. */
  private shown: Judged[] = [];

  /** Those of the latest overview or report. */
  fixes: Fixes | undefined;

  constructor({ prices = {} }: { prices?: CustomPrices } = {}) {
    this.prices = new PriceList(prices);
  }

  add(exchange: Exchange): void {
    const { id, entry, startedAt } = exchange;
    const { host, pathname } = urlOf(exchange.url);
    try {
      if (isCachedContentsPath(pathname)) this.cacheOperations.push(...[readCacheOperation(exchange) ?? []].flat());
      else for (const call of this.reader.read(exchange)) this.order.add(call);
    } catch (error) {
      const isBadInput = error instanceof UnreadableError;
      if (!isBadInput) this.failures.push({ entry, error });
      this.unreadable.push({
        id,
        entry,
        startedAt,
        host,
        reason: isBadInput ? error.message : "Coldbyte failed while reading it.",
      });
    }
  }

  /** Records, in a sentence that quotes no captured text, something that the capture lacks. */
  addNotice(text: string): void {
    this.notices.push(text);
  }

  setPrices(prices: CustomPrices): void {
    this.prices = new PriceList(prices);
    this.shown = [];
  }

  /** The rows that are new or have changed since the last call, for a live view. They replace every row from `from` on. */
  takeRows(quoting: Quoting = "unmasked"): { from: number; rows: RequestReport[] } {
    const before = this.shown;
    this.shown = this.judge(quoting, before);
    const changed = this.shown.findIndex((one, i) => one !== before[i]);
    const from = changed < 0 ? this.shown.length : changed;
    return { from, rows: this.shown.slice(from).map(({ row }) => row) };
  }

  /** For the panel, which shows everything. */
  overview(): Overview {
    return finish(this.overviewSteps());
  }

  /** The same, with pauses in which new calls may be added. It covers the calls that were there at its start. */
  overviewSteps(): Steps<Overview> {
    return this.overviewOf(this.judge("unmasked", this.shown), "unmasked");
  }

  /** Without `changes`, each request's `change` is null. Finding its byte takes a tenth of the time. */
  report(quoting: Quoting = "safe", { changes = true } = {}): Report {
    return finish(this.reportSteps(quoting, changes));
  }

  *reportSteps(quoting: Quoting, changes = true): Steps<Report> {
    const session = this.judge(quoting, [], changes);
    const { schema, totals, ...rest } = yield* this.overviewOf(session, quoting);
    return { schema, totals, requests: session.map(({ row }) => row), ...rest };
  }

  blocks(id: string): BlockView[] {
    const found = this.find(id);
    return found ? viewBlocks(found.turn) : [];
  }

  compare(id: string, againstId: string): Comparison {
    const [found, against] = [this.find(id), this.find(againstId)];
    if (!found || !against) throw new Error("That request is not in this session.");
    return compareTurns(found, against.turn);
  }

  private find(id: string): Explained | undefined {
    return this.catchUp().findLast(({ turn }) => turn.call.id === id);
  }

  /** Relates, simulates and explains the calls that are new, or that a late one has disturbed. */
  private catchUp(): Explained[] {
    const { order, explained } = this;
    const valid = order.takeUnchanged();
    if (!this.relations.rewind(valid)) this.relations = new Relations();
    const { turns } = this.relations;
    if (turns.length < explained.length || !explained.length) {
      // The simulator cannot step back, and is quick to start over.
      explained.length = turns.length;
      this.outcomes = simulate(sentRequests(turns));
      for (const _ of explained) this.outcomes.next();
    }
    for (const call of order.calls.slice(turns.length)) {
      this.relations.append(order.withHabits(call), order.calls.length - turns.length - 1);
      explained.push(explain(this.outcomes.next().value as Outcome<SentRequest>, explained, turns));
    }
    return explained;
  }

  /** The session with its rows. Those of `known` that still hold are kept. */
  private judge(quoting: Quoting, known: Judged[], changes = true): Judged[] {
    const session = this.hypotheses.revise(this.catchUp());
    const threads = threadsOf(this.relations.turns);
    const agents = agentNamesOf(this.relations.turns, threads);
    return session.map((explained, i) => {
      const [thread, agent] = [nth(threads, i), nth(agents, i)];
      const old = known[i];
      if (old?.faults === explained.faults && old.thread === thread && old.agent === agent) return old;
      const one = judged(explained, thread, agent, billOf(explained, this.prices), quoting);
      if (changes) one.row.change = firstChangeOf(explained, quoting);
      return one;
    });
  }

  private *overviewOf(session: Judged[], quoting: Quoting): Steps<Overview> {
    const problems = problemsOf(session);
    const planned = yield* plan(problems, session);
    this.fixes = new Fixes(planned);
    const { findings, byChoice } = findingsOf(session, problems, planned, quoting);
    const failures = [
      ...this.failures,
      ...session.flatMap(({ failures, row }) => failures.map((error) => ({ entry: row.entry, error }))),
    ];
    return {
      schema: 1,
      totals: totalsOf(session.map(({ row }) => row)),
      findings,
      plan: planOf(planned, findings, byChoice),
      agents: agentsOf(session),
      groups: groupsOf(session),
      unreadable: this.unreadable.toSorted((a, b) => a.startedAt - b.startedAt || a.entry - b.entry),
      notices: [...this.notices],
      errors: failures.map((failure) => errorText(failure, quoting)),
      explicitCaches: explicitCachesOf(this.cacheOperations, session, this.prices),
      predictions: predictionsOf(session),
      firstToken: firstTokenOf(session),
      relayed: this.order.relayed,
      method: { rulesDate: RULES_DATE, pricesDate: PRICES_DATE, pricesSource: PRICES_SOURCE },
    };
  }
}

/** Follows the list as it grows. */
function* sentRequests(turns: readonly Turn[]): Iterable<SentRequest> {
  for (const turn of turns) yield asSent(turn);
}

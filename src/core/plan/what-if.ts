import { groupBy, nth, sum } from "../common/lists.ts";
import { coversSession } from "../contract/prices.ts";
import type { Forecast, RequestReport } from "../contract/report.ts";
import { shortfallOf } from "../providers/table.ts";
import { inputOf } from "../read/formats/usage.ts";
import type { Marker } from "../read/prompt/prompt.ts";
import { isLong } from "../relate/markers.ts";
import { tokensOfBlock } from "../relate/tokens.ts";
import type { DraftRequest } from "../simulate/draft.ts";
import { RequestMaker } from "../simulate/draft.ts";
import type { CacheRequest, Outcome } from "../simulate/simulate.ts";
import { simulate } from "../simulate/simulate.ts";
import type { Billed, TokenPrices } from "./bill.ts";
import type { Patch } from "./patch.ts";
import { draftsOf } from "./patch.ts";

/** A session as it would have gone. */
export interface Result {
  /** What the plan lowers: dollars, or where little is priced, input tokens that are not read. */
  cost: number;
  costUsd: number | null;
  hitRate: number | null;
  readTokens: number;
  unreadTokens: number;
  /** Each request's part of `cost`. */
  costs: number[];
}

export const forecastOf = ({ costUsd, hitRate, unreadTokens }: Result): Forecast => ({
  costUsd,
  hitRate,
  unreadTokens: Math.round(unreadTokens),
});

type Input = Pick<Outcome<unknown>, "read" | "write" | "longWrite"> & { total: number };

/** Within this factor of the minimum, a prefix that was predicted to be cached may really have been too short. */
const NEAR_MINIMUM = 1.5;

/** A prefix whose size was never reported may be this much shorter than its estimate, so no saving rests on one so near the minimum. */
const SIZE_ERROR = 1.15;

/** Answers what a session would have cost with some patches. Reported usage is the base, and the simulator gives the difference. */
export class WhatIf {
  readonly inDollars: boolean;
  private readonly maker = new RequestMaker();
  private readonly mostDrafted: number;
  private baseline: Outcome<DraftRequest>[] | undefined;
  private readonly drafted: { patches: Patch[]; requests: DraftRequest[] }[] = [];
  /** By model: the share of a predicted read that its hits really read. */
  private readonly yields = new Map<string | null, number>();

  constructor(
    readonly session: Billed[],
    inDollars?: boolean,
  ) {
    this.mostDrafted =
      2 + MOST_DRAFTED_BLOCKS / (1 + sum(session, ({ turn }) => turn.prompt.blocks.length + REQUEST_BLOCKS));
    const tokens = (test: (member: Billed) => unknown, amount: (member: Billed) => number) =>
      sum(session, (member) => (test(member) ? amount(member) : 0));
    const unpricedShare = (amount: (member: Billed) => number) =>
      tokens(({ bill }) => !bill.prices, amount) / (tokens(Boolean, amount) || 1);
    this.inDollars =
      inDollars ??
      coversSession(
        unpricedShare(({ lostTokens }) => lostTokens ?? 0),
        unpricedShare(({ turn }) => turn.tokens.total),
      );
    for (const [model, hits] of groupBy(
      session.filter(({ verdict, turn }) => verdict === "hit" && turn.usage && turn.call.rules.entries === "anywhere"),
      ({ turn }) => turn.call.model,
    ))
      this.yields.set(
        model,
        Math.min(1, sum(hits, ({ turn }) => turn.usage?.read ?? 0) / sum(hits, ({ outcome }) => outcome.read) || 1),
      );
  }

  /** Drafting is most of the work, and patches that only set breakpoints share it. */
  requestsWith(patches: Patch[]): DraftRequest[] {
    const drafting = patches.filter(({ breakpoints, lifetimes }) => !breakpoints && !lifetimes);
    let found = this.drafted.find(
      (one) => one.patches.length === drafting.length && one.patches.every((patch) => drafting.includes(patch)),
    );
    if (!found) {
      found = { patches: drafting, requests: this.maker.requestsOf(draftsOf(this.session, drafting)) };
      if (this.drafted.push(found) > this.mostDrafted) this.drafted.splice(1, 1);
    }
    const markings = [
      ...patches.flatMap(({ breakpoints }) => breakpoints ?? []),
      ...patches.flatMap(({ lifetimes }) => lifetimes ?? []),
    ];
    return markings.reduce(
      (requests, mark) => requests.map((request) => withMarkers(request, mark(request))),
      found.requests,
    );
  }

  with(patches: Patch[]): Result {
    if (!patches.length) return this.resultOf((_, before) => before);
    this.baseline ??= [...simulate(this.requestsWith([]))];
    const { baseline } = this;
    const outcomes = simulate(this.requestsWith(patches));
    return this.resultOf((member, before, i) => {
      const isMended = patches.some(({ mends }) => mends?.has(member.turn));
      const after = this.inputAfter(
        member,
        before,
        nth(baseline, i),
        outcomes.next().value as Outcome<DraftRequest>,
        isMended,
      );
      const answer = patches.some(({ readsAnswer }) => readsAnswer?.has(member.turn)) ? (member.lostTokens ?? 0) : 0;
      return answer ? { ...after, read: Math.min(after.total, after.read + answer) } : after;
    });
  }

  /** With every token read that was sent before, and nothing paid for writing. No change to the same text can beat it. */
  ceiling(): Result {
    const seen = new Set<number>();
    return this.resultOf(({ turn: { prompt, tokens, alignment, repeated } }, { total, read }) => {
      let fresh = 0;
      prompt.blocks.forEach(({ id }, i) => {
        if ((alignment?.source[i] ?? -1) < 0 && seen.size < seen.add(id).size) fresh += tokensOfBlock(tokens, i);
      });
      return {
        total,
        read: Math.min(total, Math.round(Math.max(read, repeated, total - fresh - nth(tokens.at, 0)))),
        write: 0,
        longWrite: 0,
      };
    });
  }

  private resultOf(inputAfter: (member: Billed, before: Input, index: number) => Input): Result {
    const result: Result = { cost: 0, costUsd: null, hitRate: null, readTokens: 0, unreadTokens: 0, costs: [] };
    for (let i = 0; i < this.session.length; i++) {
      const member = this.session[i] as Billed;
      const { prices, cost } = member.bill;
      const before = reportedInput(member) ?? inputIn(member.outcome);
      const after = inputAfter(member, before, i);
      // Usage that is reported and cannot be trusted is left as it is.
      const counts =
        member.verdict !== "failed" && (member.turn.usage || !member.turn.call.reply.usage?.cacheReported) ? 1 : 0;
      const usd =
        prices && counts
          ? (cost?.usd ?? priceOf(before, prices)) + priceOf(after, prices) - priceOf(before, prices)
          : cost?.usd;
      if (usd !== undefined) result.costUsd = (result.costUsd ?? 0) + usd;
      result.readTokens += counts * after.read;
      result.unreadTokens += counts * (after.total - after.read);
      result.costs.push(this.inDollars ? (usd ?? 0) : counts * (after.total - after.read));
    }
    const input = result.readTokens + result.unreadTokens;
    return { ...result, cost: sum(result.costs, (cost) => cost), hitRate: input ? result.readTokens / input : null };
  }

  private inputAfter(
    { turn, faults, verdict }: Billed,
    before: Input,
    base: Outcome<DraftRequest>,
    outcome: Outcome<DraftRequest>,
    isMended: boolean,
  ): Input {
    const [was, now] = [inputIn(base), inputIn(outcome)];
    const isSame =
      was.read === now.read && was.write === now.write && was.longWrite === now.longWrite && was.total === now.total;
    if (isSame && !isMended) return before;
    const { rules } = turn.call;
    const total = before.total + now.total - was.total;
    // What an app's server adds has a size that is only guessed. Hits show that it stays the same.
    const guessed = this.yields.has(turn.call.model) ? nth(turn.tokens.at, 0) : 0;
    // An older entry may be gone; the parent's was there, as far as the first fault.
    const unpredicted =
      Math.min(was.read, (faults.find(({ edits }) => edits)?.position ?? was.read) - guessed) - before.read;
    const slack = shortfallOf(rules, was.read);
    const mayBeTooShort = was.read < NEAR_MINIMUM * rules.minimum && faults.some(({ edits }) => edits);
    // A hit keeps what it fell short by, which would otherwise pass for a saving.
    const keepsShortfall =
      verdict === "hit" && now.read > 0 && rules.entries === "anywhere" && Math.abs(was.read - before.read) <= slack;
    let read = keepsShortfall
      ? Math.max(0, before.read + now.read - was.read)
      : turn.usage
        ? now.read * (this.yields.get(turn.call.model) ?? 1)
        : now.read;
    const isDoubtful = was.read < now.read && now.read < SIZE_ERROR * rules.minimum;
    if ((was.read === now.read || isDoubtful) && !isMended) read = before.read;
    // A miss that the simulator did not predict stays, and so does a read from a cache that was warm already.
    else if (unpredicted > slack && !isMended && !mayBeTooShort) read = Math.min(read, before.read);
    else if (before.read - was.read > slack) read = Math.max(read, before.read);
    read = Math.min(Math.round(read), total);

    const storesNothing = !isMended && was.write > 0 && before.read + before.write === 0;
    const stored =
      rules.entries === "breakpoints"
        ? now.read + now.write
        : before.write && total - (before.total - before.read - before.write);
    const write = storesNothing ? 0 : Math.max(0, Math.min(stored, total) - read);
    const isAllLong = outcome.request.markers.every(isLong) && outcome.request.markers.length > 0;
    return { total, read, write, longWrite: isAllLong ? write : Math.min(write, now.longWrite) };
  }
}

/** Each set of drafts holds every request's blocks once more. This many take about 60 MB. */
const MOST_DRAFTED_BLOCKS = 2_000_000;
/** A request by itself takes as much room as this many blocks. */
const REQUEST_BLOCKS = 40;

const inputIn = ({ read, write, longWrite, request }: Outcome<CacheRequest>): Input => {
  const total = Math.round(request.tokens.total);
  return { total, read: Math.min(read, total), write, longWrite };
};

const reportedInput = ({ turn: { usage }, bill }: Billed): Input | null =>
  usage && { total: inputOf(usage), read: usage.read, write: usage.write, longWrite: bill.longWrite };

const priceOf = ({ total, read, write, longWrite }: Input, prices: TokenPrices): number =>
  (total - read - write) * prices.uncached +
  read * prices.read +
  (write - longWrite) * prices.shortWrite +
  longWrite * prices.longWrite;

/** What the simulator expects of a request that reported no cache usage. */
export function estimateOf(
  outcome: Outcome<CacheRequest>,
  prices: TokenPrices | null,
): NonNullable<RequestReport["estimate"]> {
  const input = inputIn(outcome);
  const { total, read, write } = input;
  return { uncached: Math.max(0, total - read - write), write, read, costUsd: prices && priceOf(input, prices) };
}

const withMarkers = (
  { draft, rules, startedAt, answeredAt, prompt, prefixes, tokens, refused, overlap }: DraftRequest,
  markers: Marker[],
): DraftRequest => ({
  draft,
  rules,
  startedAt,
  answeredAt,
  prompt,
  prefixes,
  tokens,
  markers,
  refused,
  overlap,
});

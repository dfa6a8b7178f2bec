import { nth } from "../common/lists.ts";
import type { Fault } from "../explain/cause.ts";
import { type Counts, inputOf } from "../read/formats/usage.ts";
import { isLong } from "../simulate/markers.ts";
import { isExpired, isUsable } from "../simulate/model.ts";
import { readable } from "../simulate/predict.ts";
import type { Step } from "../step.ts";
import { type TokenPrices, valueOfReading } from "./bill.ts";
import type { Judged } from "./rows.ts";

/**
 * Replays a session with one fix applied. A request that the fix does not touch keeps its reported usage;
 * one that it touches reads what the cache model then offers, up to the next fault that remains.
 */

export interface Saving {
  tokens: number;
  /** Null where no request that the fix touches has a price. */
  usd: number | null;
}

/** The requests with a fault, each with its own sighting of it. */
export type Affected = Map<Step, Fault>;

class Tally implements Saving {
  tokens = 0;
  usd: number | null = null;

  add(tokens: number, usd: number | null | undefined): void {
    this.tokens += tokens;
    if (usd != null) this.usd = (this.usd ?? 0) + usd;
  }
}

/** How far a request could read if it had only its other faults. */
const limitWithout = ({ repeated, faults }: Step, fixed: Fault | undefined): number =>
  Math.min(
    repeated,
    ...faults.filter((fault) => fault !== fixed && fault.id !== "expired").map(({ position }) => position),
  );

/** What a request reads from its parent's entries once a fault is gone. */
function readWithout(step: Step, usage: Counts, fixed: Fault): number {
  const { call, parent, repeated } = step;
  const limit = limitWithout(step, fixed);
  const sizes = (parent?.stored ?? [])
    .filter((entry) => !isExpired(entry, call))
    .map(({ tokens }) => Math.min(tokens, repeated));
  const reach =
    call.rules.entries === "anywhere"
      ? sizes.map((size) => Math.min(size, limit))
      : sizes.filter((size) => size <= limit + 1);
  // What the provider missed on top of the fault, no fix brings back.
  const missedAnyway = fixed.edits ? Math.max(0, (step.predictedRead ?? 0) - usage.read - call.rules.granularity) : 0;
  return Math.max(usage.read, readable(call.rules, Math.max(0, ...reach)) - missedAnyway);
}

export function keepPrefix(members: Judged[], affected: Affected): Saving {
  const tally = new Tally();
  for (const { step, bill } of members) {
    const fault = affected.get(step);
    if (!fault || !step.usage) continue;
    const gained = readWithout(step, step.usage, fault) - step.usage.read;
    tally.add(gained, bill.prices && valueOfReading(gained, step.usage, bill.prices));
  }
  return tally;
}

/** Keeps what was trimmed or pruned, and pays to read it, until it has doubled the prompt; then it is dropped in one step. */
export function keepHistory(session: Judged[], affected: Affected): Saving {
  const tally = new Tally();
  const carriedBy = new Map<Step | null, number>();
  for (const { step, bill } of session) {
    const fault = affected.get(step);
    const inherited = step.thread === step.parent?.thread && !step.compacted ? (carriedBy.get(step.parent) ?? 0) : 0;
    const carried = inherited + (fault ? step.dropped : 0);
    if (!carried || !step.usage || (fault && carried > step.tokens.total)) continue;
    carriedBy.set(step, carried);
    const gained = fault ? readWithout(step, step.usage, fault) - step.usage.read : 0;
    tally.add(gained, bill.prices && valueOfReading(gained, step.usage, bill.prices) - carried * bill.prices.read);
  }
  return tally;
}

/** Puts a breakpoint where each request's repeated content ends, which makes it, and its parent, pay to write. */
export function addBreakpoints(session: Judged[], affected: Affected): Saving {
  const wanted = new Map<Step | null, number>();
  for (const [step, fault] of affected)
    wanted.set(step.parent, Math.max(wanted.get(step.parent) ?? 0, limitWithout(step, fault)));
  const tally = new Tally();
  for (const { step, bill } of session) {
    const { usage, parent, call } = step;
    const fault = affected.get(step);
    if (!usage || (!fault && !wanted.has(step))) continue;
    const alive =
      parent && call.startedAt - parent.call.startedAt <= (call.rules.lifetimeMs ?? Number.POSITIVE_INFINITY);
    const limit = fault && alive ? limitWithout(step, fault) : 0;
    const read = Math.max(usage.read, limit >= call.rules.minimum ? limit : 0);
    // A conversation that goes on writes all that is new; a request that only shares a prefix writes no more than that.
    const marked = fault && step.thread === parent?.thread ? inputOf(usage) : Math.max(wanted.get(step) ?? 0, read);
    const write = Math.max(0, marked - read);
    tally.add(read - usage.read, bill.prices && cheaperBy(usage, bill.prices, read, write, bill.prices.write));
  }
  return tally;
}

/** Gives every entry of these requests the provider's long or its usual lifetime, and prices every write to match. */
export function changeLifetime(members: Judged[], to: "long" | "short"): Saving {
  const tally = new Tally();
  for (const { step, bill } of members) {
    const { usage, call, held, tokens } = step;
    const lifetimeMs = to === "long" ? call.rules.longLifetime?.ms : call.rules.lifetimeMs;
    if (!usage || !lifetimeMs) continue;
    const sizeUnder = (lifetime?: number) => {
      const entry = held.find((candidate) => isUsable(candidate, call, lifetime));
      return entry ? readable(call.rules, Math.min(nth(tokens.at, entry.end), nth(entry.by.tokens.at, entry.end))) : 0;
    };
    const [now, then] = [sizeUnder(), sizeUnder(lifetimeMs)];
    const read = then === now ? usage.read : to === "long" ? Math.max(usage.read, then) : Math.min(usage.read, then);
    const paysToWrite = usage.write > 0 || step.markers.some(isLong);
    const write = paysToWrite ? Math.max(0, usage.write + usage.read - read) : 0;
    const { prices } = bill;
    tally.add(
      read - usage.read,
      prices && cheaperBy(usage, prices, read, write, to === "long" ? prices.longWrite : prices.shortWrite),
    );
  }
  return tally;
}

/** What the same input saves when it is read and written in these amounts instead. */
function cheaperBy(usage: Counts, prices: TokenPrices, read: number, write: number, writePrice: number): number {
  const paid = usage.read * prices.read + usage.write * prices.write + usage.uncached * prices.uncached;
  return paid - (read * prices.read + write * writePrice + (inputOf(usage) - read - write) * prices.uncached);
}

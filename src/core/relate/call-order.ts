import { getOrAdd, nth } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import { Habits } from "./habits.ts";
import { isBehind } from "./relays.ts";

/** No browser call waits longer than this for the server calls behind it. */
const LONGEST_CALL_MS = 30 * 60_000;

const keyOf = ({ host, model }: Call) => `${host} ${model}`;
const isLater = (a: Call, b: Call) => (a.startedAt - b.startedAt || a.entry - b.entry || (a.id >= b.id ? 1 : -1)) > 0;

/** A session's calls in order of their start, and how many of them a newcomer has left undisturbed. */
export class CallOrder {
  readonly calls: Call[] = [];
  /** Browser calls left out because the provider call behind them is here. */
  relayed = 0;
  private unchanged = 0;
  private readonly sources = new Set<Call["source"]>();
  private readonly habits = new Map<string, Habits>();

  add(call: Call): void {
    const { calls } = this;
    const index = calls.findLastIndex((other) => !isLater(other, call)) + 1;
    const replaces = calls[index]?.id === call.id && calls[index].reply.queued;
    calls.splice(index, replaces ? 1 : 0, call);
    this.disturb(index);

    if (getOrAdd(this.habits, keyOf(call), () => new Habits()).learn(call))
      this.disturb(calls.findIndex((other) => keyOf(other) === keyOf(call)));
    if (this.sources.add(call.source).size > 1) this.dropRelayed(call, index);
  }

  /** The call under the rules that its host has shown so far. */
  withHabits(call: Call): Call {
    return this.habits.get(keyOf(call))?.applyTo(call) ?? call;
  }

  /** How many leading calls are as they were when this was last asked. */
  takeUnchanged(): number {
    const { unchanged } = this;
    this.unchanged = this.calls.length;
    return unchanged;
  }

  private disturb(index: number): void {
    this.unchanged = Math.min(this.unchanged, index);
  }

  private dropRelayed(call: Call, index: number): void {
    const { calls } = this;
    let from = index;
    while (from > 0 && call.startedAt - nth(calls, from - 1).startedAt < LONGEST_CALL_MS) from--;
    const others = calls.slice(from).filter(({ source }) => source !== call.source);
    const relays =
      call.source === "server"
        ? others.filter((other) => isBehind(other, call))
        : others.some((other) => isBehind(call, other))
          ? [call]
          : [];
    for (const relay of relays) {
      this.disturb(calls.lastIndexOf(relay));
      calls.splice(calls.lastIndexOf(relay), 1);
      this.relayed++;
    }
  }
}

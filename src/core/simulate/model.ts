import { chain, hash } from "../common/hash.ts";
import type { Journal } from "../common/journal.ts";
import { nth } from "../common/lists.ts";
import type { Call } from "../read/call.ts";
import { type Marker, type Prompt, rangeOf, SECTIONS } from "../read/prompt/prompt.ts";
import type { Step } from "../step.ts";
import { isInReach, lifetimeOf } from "./markers.ts";

/** A prefix that the provider has stored. */
export interface Entry {
  /** The last request to write or read it. Its lifetime runs from that request's start. */
  by: Step;
  lifetimeMs: number | null;
  /** When the response that wrote it began. */
  visibleAt: number;
}

/** An entry as one request meets it. */
export interface Held extends Entry {
  /** It covers this many blocks. */
  end: number;
  inReach: boolean;
}

export interface Lookup {
  /** For each count of leading blocks, the identity of that prefix. */
  keys: Float64Array;
  /** Deepest first, down to one that is sure to be usable. */
  held: Held[];
  /** The longest prefix that was sent to this same cache before, stored or not. */
  sent: { end: number; by: Step } | null;
}

const MAX_HELD = 12;

export const idleMs = (entry: Entry, call: Call): number => call.startedAt - entry.by.call.startedAt;

export const isExpired = (entry: Entry, call: Call, lifetimeMs = entry.lifetimeMs): boolean =>
  lifetimeMs !== null && idleMs(entry, call) > lifetimeMs;

export const isUsable = (held: Held, call: Call, lifetimeMs = held.lifetimeMs): boolean =>
  held.inReach && held.visibleAt <= call.startedAt && !isExpired(held, call, lifetimeMs);

/** What the providers should hold, given every request so far. */
export class CacheModel {
  private readonly sent = new Map<number, Step>();
  private readonly entries = new Map<number, Entry>();

  constructor(private readonly journal: Journal) {}

  lookUp(call: Call, prompt: Prompt, markers: Marker[]): Lookup {
    const { rules } = call;
    const lookup: Lookup = { keys: keysOf(call, prompt), held: [], sent: null };
    let last: Entry | undefined;
    for (let end = prompt.blocks.length; end > 0; end--) {
      const key = nth(lookup.keys, end);
      const entry = this.entries.get(key);
      if (!lookup.sent) {
        const by = entry && rules.entries === "anywhere" ? entry.by : this.sent.get(key);
        if (by) lookup.sent = { end, by };
      }
      if (!entry || entry === last) continue;
      last = entry;
      const inReach =
        rules.entries === "anywhere" || !rules.breakpoints || isInReach(prompt, markers, rules.breakpoints, end);
      const held = { ...entry, end, inReach };
      const sure = isUsable(held, call, rules.lifetimeMs);
      if (sure || (lookup.held.length < MAX_HELD && (inReach || !lookup.held.length))) lookup.held.push(held);
      if (sure) break;
    }
    return lookup;
  }

  /** Reported usage wins: it decides what counts as read and as written. */
  store(step: Step, { keys, held }: Lookup): void {
    const { call, usage, markers, tokens } = step;
    const { rules, startedAt } = call;
    const read = usage?.read ?? step.predictedRead ?? 0;
    const answeredAt = startedAt + (call.timing.headersMs ?? 0);
    const entryAt = (end: number, lifetimeMs: number | null): Entry => {
      const earlier = held.find((entry) => entry.end >= end && !isExpired(entry, call));
      const wasRead = nth(tokens.at, end) <= read + 1;
      return {
        by: step,
        lifetimeMs,
        visibleAt: wasRead ? startedAt : Math.min(answeredAt, earlier?.visibleAt ?? answeredAt),
      };
    };
    const put = (end: number, entry: Entry) => this.journal.set(this.entries, nth(keys, end), entry);

    if (rules.entries === "anywhere") {
      if (!read && tokens.total < rules.minimum) return;
      let end = 1;
      const lifetimeMs = markers[0] ? lifetimeOf(rules, markers[0]) : rules.lifetimeMs;
      for (const last of [...held.map((entry) => entry.end).reverse(), keys.length - 1]) {
        const entry = entryAt(last, lifetimeMs);
        for (; end <= last; end++) put(end, entry);
      }
      step.stored.push({ ...entryAt(keys.length - 1, lifetimeMs), tokens: tokens.total });
      return;
    }

    for (let end = 1; end < keys.length; end++) this.journal.set(this.sent, nth(keys, end), step);
    const cached = usage ? usage.read + usage.write : undefined;
    if (cached === 0) return;
    const refreshed = held.find((entry) => Math.abs(nth(tokens.at, entry.end) - read) <= 1);
    if (refreshed) put(refreshed.end, entryAt(refreshed.end, refreshed.lifetimeMs));
    for (const marker of markers) {
      const size = nth(tokens.at, marker.end);
      if (size < rules.minimum && !(cached && marker === markers.at(-1))) continue;
      const entry = entryAt(marker.end, lifetimeOf(rules, marker));
      put(marker.end, entry);
      step.stored.push({ ...entry, tokens: size });
    }
  }
}

function keysOf({ host, model, reply, settings }: Call, prompt: Prompt): Float64Array {
  const keys = new Float64Array(prompt.blocks.length + 1);
  let key = hash(`${host} ${model} ${reply.upstream}`);
  for (const section of SECTIONS) {
    for (const { name, value, level, doubtful } of settings)
      if (level === section && !doubtful) key = hash(`${name} ${value}`, key);
    const [start, end] = rangeOf(prompt, section);
    for (let i = start; i < end; i++) {
      key = chain(key, nth(prompt.blocks, i).id);
      keys[i + 1] = key;
    }
  }
  return keys;
}

import { nth } from "../common/lists.ts";
import type { Usage } from "../contract/report.ts";
import type { Breakpoints, Rules } from "../providers/rules.ts";
import type { Block } from "../read/prompt/block.ts";
import { isFromModel } from "../read/prompt/block.ts";
import type { Marker, Sections } from "../read/prompt/prompt.ts";
import { isLong } from "../relate/markers.ts";
import type { Tokens } from "../relate/tokens.ts";

/** A request as a cache sees it: identities, sizes and times, and no text. */
export interface CacheRequest {
  rules: Rules;
  startedAt: number;
  /** When the answer began, from which time on others can read what this request wrote. */
  answeredAt: number;
  prompt: Sections;
  /** For each count of leading blocks, the identity of that prefix and its tokens. */
  prefixes: Int32Array;
  tokens: Pick<Tokens, "at" | "total">;
  markers: Marker[];
  /** The block after the first `end` starts like the last block of another prefix, for so many tokens. */
  overlap?: { end: number; prefix: number; tokens: number };
  /** What the provider says that it did. That decides what is stored, and never what is predicted for this request. */
  reported?: Pick<Usage, "read" | "write"> | null;
  /** A refused request leaves nothing behind. */
  refused?: boolean;
}

/** A prefix that the provider has stored. */
export interface Entry<R> {
  /** The last request to write or read it. Its lifetime runs from that request's start. */
  by: R;
  lifetimeMs: number | null;
  visibleAt: number;
  /** Its request read this far and then went its own way. */
  parts?: boolean;
}

/** An entry as one request meets it. */
export interface Met<R> extends Entry<R> {
  /** It covers this many blocks. */
  end: number;
  inReach: boolean;
  expired: boolean;
}

export interface Outcome<R> {
  request: R;
  read: number;
  write: number;
  /** The part of `write` that has the long lifetime. */
  longWrite: number;
  /** The entries on its prefix, deepest first, down to the one that it reads. */
  met: Met<R>[];
  /** The deepest entry that it left. */
  left: Entry<R> | undefined;
}

/** The entries by the number of their prefix. Those numbers lie close together, and a typed array is the quickest table. */
class Entries<R> {
  private readonly all: (Entry<R> | undefined)[] = [undefined];
  private places = new Int32Array(1024);

  get(prefix: number): Entry<R> | undefined {
    return prefix < this.places.length ? this.all[this.places[prefix] as number] : undefined;
  }

  set(prefixes: Int32Array, from: number, to: number, entry: Entry<R>): void {
    const place = this.all.push(entry) - 1;
    for (let end = from; end <= to; end++) {
      const prefix = prefixes[end] as number;
      if (prefix >= this.places.length) {
        const grown = new Int32Array(2 * prefix);
        grown.set(this.places);
        this.places = grown;
      }
      this.places[prefix] = place;
    }
  }
}

/** Causes look at the nearest few entries only. */
const MOST_MET = 12;

/** What a cache with these rules reads and writes for each request. It takes one request for each outcome that is asked of it. */
export function* simulate<R extends CacheRequest>(requests: Iterable<R>): Generator<Outcome<R>, void> {
  const entries = new Entries<R>();
  for (const request of requests) {
    const met = lookUp(entries, request);
    const read = readOf(entries, request, met);
    const left = request.refused ? undefined : store(entries, request, met, request.reported?.read ?? read);
    yield {
      request,
      read,
      write: writeUpTo(request, read, request.markers.at(-1)),
      longWrite: writeUpTo(request, read, request.markers.findLast(isLong)),
      met,
      left,
    };
  }
}

export const expiryOf = ({ by, lifetimeMs }: Entry<CacheRequest>): number =>
  by.startedAt + (lifetimeMs ?? Number.POSITIVE_INFINITY);

const isLive = (entry: Entry<CacheRequest>, { startedAt }: CacheRequest) =>
  entry.visibleAt <= startedAt && startedAt <= expiryOf(entry);

/** What a provider reads of a prompt of `total` tokens when it holds the first `held`. */
export function mostRead(
  { minimum, granularity, entries, reprocessedTail = 0 }: Rules,
  held: number,
  total: number,
): number {
  if (held < minimum && entries === "anywhere") return 0;
  const usable = total - held < reprocessedTail ? Math.max(0, held - reprocessedTail) : held;
  return Math.floor(Math.round(usable) / granularity) * granularity;
}

function lookUp<R extends CacheRequest>(entries: Entries<R>, request: R): Met<R>[] {
  const { prefixes, startedAt } = request;
  const met: Met<R>[] = [];
  let last: Entry<R> | undefined;
  for (let end = prefixes.length - 1; end > 0; end--) {
    const entry = entries.get(prefixes[end] as number);
    if (!entry || entry === last) continue;
    last = entry;
    const inReach = isInReach(request, end);
    const isRead = inReach && isLive(entry, request);
    const { by, lifetimeMs, visibleAt, parts } = entry;
    if (isRead || (met.length < MOST_MET && (inReach || !met.length)))
      met.push({ by, lifetimeMs, visibleAt, parts, end, inReach, expired: startedAt > expiryOf(entry) });
    if (isRead) break;
  }
  // A session keeps this list for every request, so it gets no room to grow.
  return met.slice();
}

/** Whether some breakpoint looks back as far as an entry that ends after `end` blocks. */
function isInReach({ rules: { entries, breakpoints }, prompt, markers }: CacheRequest, end: number): boolean {
  if (entries === "anywhere" || !breakpoints) return true;
  const marker = markers.find((marker) => marker.end >= end);
  if (!marker) return false;
  if (breakpoints.implicit && end === prompt.systemEnd) return true;
  let positions = 0;
  for (let i = end; i < marker.end && positions < breakpoints.lookback; i++)
    if (endsPosition(breakpoints, nth(prompt.blocks, i), prompt.blocks[i + 1])) positions++;
  return positions < breakpoints.lookback;
}

function endsPosition({ position }: Breakpoints, block: Block, next: Block | undefined): boolean {
  if (position === "turn") return !isFromModel(block) && (!next || isFromModel(next));
  return position === "block" || !((block.kind === "call" || block.kind === "result") && next?.kind === block.kind);
}

function readOf<R extends CacheRequest>(entries: Entries<R>, request: R, met: Met<R>[]): number {
  const { rules, overlap } = request;
  const entry = met.find((candidate) => candidate.inReach && isLive(candidate, request));
  // Where only whole units are read, a prefix becomes one once two prompts have parted at its end.
  const isUnit =
    !rules.sharesLate ||
    !entry ||
    entry.parts ||
    entry.end === entry.by.prefixes.length - 1 ||
    entry.end === request.prefixes.length - 1;
  if (!isUnit && entry.end <= entry.by.prompt.systemEnd) return 0;
  // The entry's size is taken from the request that stored it, so that this request's usage has no say.
  const whole = entry ? nth(entry.by.tokens.at, entry.end) : 0;
  // A cache without breakpoints also reads the unchanged start of the changed block.
  const similar = rules.entries === "anywhere" && overlap?.end === (entry?.end ?? 0) && entries.get(overlap.prefix);
  return mostRead(rules, whole + (similar && isLive(similar, request) ? overlap.tokens : 0), request.tokens.total);
}

function writeUpTo({ rules, tokens }: CacheRequest, read: number, marker: Marker | undefined): number {
  const size = marker && rules.entries === "breakpoints" ? Math.round(nth(tokens.at, marker.end)) : 0;
  return size < rules.minimum ? 0 : Math.max(0, size - read);
}

function store<R extends CacheRequest>(
  entries: Entries<R>,
  request: R,
  met: Met<R>[],
  read: number,
): Entry<R> | undefined {
  const { rules, prefixes, tokens, markers, reported, startedAt, answeredAt } = request;
  const lifetimeOf = (marker: Marker | undefined) =>
    marker && isLong(marker) && rules.longLifetime ? rules.longLifetime.ms : rules.lifetimeMs;
  let left: Entry<R> | undefined;
  function put(from: number, to: number, lifetimeMs: number | null): void {
    const underWay = met.find((entry) => entry.end >= to && !entry.expired);
    const wasRead = nth(tokens.at, to) <= read + 1;
    left = {
      by: request,
      lifetimeMs,
      parts: to < prefixes.length - 1,
      visibleAt: wasRead ? startedAt : Math.min(answeredAt, underWay?.visibleAt ?? answeredAt),
    };
    entries.set(prefixes, from, to, left);
  }

  if (rules.entries === "anywhere") {
    if (!read && tokens.total < rules.minimum) return undefined;
    const ends = [0, ...met.map(({ end }) => end).reverse(), prefixes.length - 1];
    for (let i = 1; i < ends.length; i++) put(nth(ends, i - 1) + 1, nth(ends, i), lifetimeOf(markers[0]));
    return left;
  }
  const cached = reported ? reported.read + reported.write : undefined;
  if (cached === 0) return undefined;
  const renewed = met.find(({ end, by }) => Math.abs(nth((reported ? request : by).tokens.at, end) - read) <= 1);
  if (renewed) put(renewed.end, renewed.end, renewed.lifetimeMs);
  left = undefined;
  for (const marker of markers)
    if (nth(tokens.at, marker.end) >= rules.minimum || (cached && marker === markers.at(-1))) {
      // An entry keeps the lifetime that it was written with.
      const there = entries.get(nth(prefixes, marker.end));
      put(marker.end, marker.end, there && isLive(there, request) ? there.lifetimeMs : lifetimeOf(marker));
    }
  return left;
}

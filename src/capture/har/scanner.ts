import type { Chunk } from "../../core/common/rope.ts";
import { fromUtf8, toUtf8 } from "../../core/common/text.ts";
import { concat, viewOf } from "../bytes.ts";
import { ChunkTable, type Seen } from "../chunks.ts";
import { MAX_CHUNK } from "../cuts.ts";
import { MAX_BODY } from "../limits.ts";

/** An element of `log.entries`, with its request body lifted out. `json` is null when it is too large to hold. */
export interface ScannedEntry {
  index: number;
  json: string | null;
  body: Chunk[] | undefined;
  bodyFlaw: "too-large" | "damaged" | null;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SEAM = 2 * MAX_CHUNK;
const MAX_ENTRY = 2 * MAX_BODY;

/** The keys that lead to a request body. The step through the list of entries has no key. */
const ROUTE = ['"log"', '"entries"', "", '"request"', '"postData"', '"text"'].map(toUtf8);
const LIST_DEPTH = 3;
const BODY_DEPTH = ROUTE.length;

/**
 * Cuts a HAR into entries as its bytes arrive, so that a file may be larger than any string.
 * Request bodies are nearly all of a HAR and nearly all repetition, so only their new chunks are decoded.
 */
export class HarScanner {
  stage: "before" | "entries" | "after" = "before";
  private depth = 0;
  /** How many of the open containers lie on the route. */
  private onRoute = 0;
  /** The last string was the next key of the route, and a colon followed it. */
  private key: "no" | "seen" | "confirmed" = "no";
  private inside: "structure" | "string" | "body" = "structure";
  private carried: Uint8Array = new Uint8Array();

  /** The entry so far, without its body. */
  private held: Uint8Array = new Uint8Array(2 ** 16);
  private entryBytes = 0;
  private index = 0;
  private entry = newEntry();
  private bodyLength = 0;
  private seen: Seen | undefined;
  private readonly chunks = new ChunkTable(true);

  /** Yields the entries that these bytes complete. */
  *push(incoming: Uint8Array, final: boolean): Iterable<ScannedEntry> {
    // Only the seam is copied.
    const { carried } = this;
    if (!carried.length || incoming.length < 2 * SEAM)
      return yield* this.scan(concat([carried, incoming].filter(({ length }) => length)), final);
    yield* this.scan(concat([carried, incoming.subarray(0, SEAM)]), false);
    yield* this.scan(incoming.subarray(SEAM - this.carried.length), final);
  }

  private *scan(bytes: Uint8Array, final: boolean): Iterable<ScannedEntry> {
    // The margin lets a key or a chunk be matched without a second attempt.
    const stop = final ? bytes.length : bytes.length - MAX_CHUNK;
    const view = viewOf(bytes);
    let kept = 0;
    let at = 0;
    while (at < stop && this.stage !== "after") {
      if (this.inside === "body") {
        at = this.readBody(bytes, view, at, stop);
        kept = at;
      } else if (this.inside === "string") {
        at = stringEnd(bytes, at, stop);
        if (at < stop) {
          this.inside = "structure";
          at++;
        }
      } else {
        const event = this.step(bytes, at++);
        if (event === "entry-start") kept = at - 1;
        else if (event) this.keep(bytes.subarray(kept, at));
        if (event === "body-start") kept = at;
        if (event === "entry-end") yield this.finishEntry();
      }
    }
    if (this.stage === "entries" && this.depth > LIST_DEPTH) this.keep(bytes.subarray(kept, at));
    this.carried = this.stage === "after" ? new Uint8Array() : bytes.subarray(at);
  }

  private step(bytes: Uint8Array, at: number): "entry-start" | "body-start" | "entry-end" | null {
    const byte = bytes[at] as number;
    if (byte <= 0x20) return null;
    const key = this.key;
    this.key = byte === 0x3a && key === "seen" ? "confirmed" : "no";

    if (byte === 0x2c && this.stage === "entries" && this.depth === LIST_DEPTH) this.index++;
    else if (byte === QUOTE) {
      if (key === "confirmed" && this.depth === BODY_DEPTH) {
        this.inside = "body";
        this.entry.body = [];
        this.bodyLength = 0;
        return "body-start";
      }
      const wanted = this.onRoute === this.depth ? ROUTE[this.depth - 1] : undefined;
      if (wanted && bytes[at + 1] === wanted[1] && wanted.every((expected, i) => bytes[at + i] === expected))
        this.key = "seen";
      this.inside = "string";
    } else if (byte === 0x7b || byte === 0x5b) {
      const opensEntry = this.stage === "entries" && this.depth === LIST_DEPTH;
      const fits = (byte === 0x5b) === (this.depth === LIST_DEPTH - 1) && this.depth < BODY_DEPTH;
      if (fits && (this.depth === 0 || opensEntry || key === "confirmed")) this.onRoute++;
      this.depth++;
      if (this.onRoute === LIST_DEPTH) this.stage = "entries";
      if (opensEntry) return "entry-start";
    } else if ((byte === 0x7d || byte === 0x5d) && this.depth > 0) {
      this.onRoute = Math.min(this.onRoute, --this.depth);
      if (this.stage !== "entries") return null;
      if (this.depth === LIST_DEPTH) return "entry-end";
      if (this.depth < LIST_DEPTH) this.stage = "after";
    }
    return null;
  }

  /** Returns where it stopped: at the closing quote, which is left for the entry's JSON, or past `stop`. */
  private readBody(bytes: Uint8Array, view: DataView, from: number, stop: number): number {
    const { entry } = this;
    let at = from;
    while (at < stop && bytes[at] !== QUOTE && !entry.bodyFlaw) {
      this.seen = this.chunks.take(bytes, view, at, this.seen);
      const { chunk, length } = this.seen;
      at += length;
      if (chunk) entry.body?.push(chunk);
      this.bodyLength += chunk?.text.length ?? 0;
      entry.bodyFlaw = !chunk ? "damaged" : this.bodyLength > MAX_BODY ? "too-large" : null;
    }
    if (entry.bodyFlaw) {
      entry.body = undefined;
      at = stringEnd(bytes, at, stop);
    }
    if (at < stop) {
      this.inside = "string";
      this.seen = undefined;
    }
    return at;
  }

  private keep(part: Uint8Array): void {
    const start = this.entryBytes;
    this.entryBytes += part.length;
    if (this.entryBytes > MAX_ENTRY) return;
    if (this.entryBytes > this.held.length)
      this.held = concat([this.held.subarray(0, start), new Uint8Array(Math.max(start, part.length))]);
    this.held.set(part, start);
  }

  private finishEntry(): ScannedEntry {
    const entry = {
      body: this.entry.body,
      bodyFlaw: this.entry.bodyFlaw,
      index: this.index,
      json: this.entryBytes > MAX_ENTRY ? null : fromUtf8(this.held.subarray(0, this.entryBytes)),
    };
    this.entryBytes = 0;
    this.entry = newEntry();
    return entry;
  }
}

const newEntry = (): Pick<ScannedEntry, "body" | "bodyFlaw"> => ({ body: undefined, bodyFlaw: null });

/** The offset of the closing quote, or an offset from `stop` on where the search can resume. */
function stringEnd(bytes: Uint8Array, from: number, stop: number): number {
  let at = from;
  while (at < stop && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at;
}

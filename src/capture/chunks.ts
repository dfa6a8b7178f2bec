import { tryParse } from "../core/common/json/scan.ts";
import { Chunk, LONGEST_DIVIDER, Rope } from "../core/common/rope.ts";
import { fromUtf8, toUtf8 } from "../core/common/text.ts";
import { viewOf } from "./bytes.ts";
import { MAX_REMEMBERED } from "./limits.ts";

export const MAX_CHUNK = 16_384;
/** Each chunk of each request costs a look-up or two, and each change costs a chunk or two read anew. */
const MIN_CHUNK = 256;
/** A cut is made at one place in two to this power. */
const CUT_BITS = 9;
/** Encoded data is replaced whole or not at all, so it does with longer chunks. */
const DATA_CUT_BITS = 12;
/** A divider after less than this belongs to the one before it. */
const MIN_PASSAGE = 24;
/** Remembered bytes lie side by side in blocks of this size. */
const STORE_SIZE = 2 ** 18;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const LETTER_N = 0x6e;

/** Bytes that have been seen. */
export interface Seen {
  /** Undefined where they are not valid in a JSON string. */
  chunk: Chunk | undefined;
  length: number;
  key: number;
  store: DataView;
  offset: number;
  /** The table that holds it. */
  table: Map<number, Seen> | undefined;
  /** What followed it last time. */
  next: Seen | undefined;
}

/**
 * Finds repeated text, for all of Coldbyte. It cuts UTF-8 at places that its content chooses, so that text which comes
 * again, even shifted, falls into chunks that are already known.
 */
export class ChunkTable {
  /** When the recent table is full it becomes the older one, whose chunks are kept only if they come again. */
  private recent = new Map<number, Seen>();
  private older = new Map<number, Seen>();
  private recentBytes = 0;
  private store = new Uint8Array();
  private storeView = viewOf(this.store);
  private stored = 0;
  private readonly start: Pick<Seen, "next"> = { next: undefined };

  /** With `inString`, the bytes are the inside of a JSON string: they are unescaped, and end at its closing quote. */
  constructor(private readonly inString = false) {}

  ropeOf(text: string): Rope {
    const bytes = toUtf8(text);
    const view = viewOf(bytes);
    const chunks: Chunk[] = [];
    let seen: Seen | undefined;
    for (let at = 0; at < bytes.length; at += seen.length) {
      seen = this.take(bytes, view, at, seen);
      chunks.push(seen.chunk as Chunk);
    }
    return new Rope(chunks);
  }

  /** The chunk that starts at `at`. `view` covers the same memory as `bytes`; `previous` is undefined at the start of a text. */
  take(bytes: Uint8Array, view: DataView, at: number, previous: Pick<Seen, "next"> = this.start): Seen {
    if (previous === this.start && this.recentBytes > MAX_REMEMBERED) this.age();
    let seen = previous.next;
    if (!seen || !standsAt(view, at, seen)) {
      const end = cutAfter(bytes, at, this.inString);
      const key = keyOf(view, at, end);
      seen = this.recent.get(key) ?? this.older.get(key);
      if (seen?.length !== end - at || !standsAt(view, at, seen)) {
        const chunk = this.chunkOf(bytes.subarray(at, end));
        seen = { chunk, length: end - at, key, store: view, offset: at, table: undefined, next: undefined };
      }
      // A chunk that only ended with its text would cut a longer text in the wrong place.
      if (end < bytes.length && !(this.inString && bytes[end] === QUOTE)) previous.next = seen;
    }
    if (seen.table !== this.recent) this.remember(seen, bytes.subarray(at, at + seen.length));
    return seen;
  }

  private chunkOf(bytes: Uint8Array): Chunk | undefined {
    const spelled = fromUtf8(bytes);
    const text = this.inString ? tryParse(`"${spelled}"`) : spelled;
    return typeof text === "string" ? new Chunk(text) : undefined;
  }

  private remember(seen: Seen, bytes: Uint8Array): void {
    if (this.stored + bytes.length > this.store.length) {
      this.store = new Uint8Array(STORE_SIZE);
      this.storeView = viewOf(this.store);
      this.stored = 0;
    }
    this.store.set(bytes, this.stored);
    seen.store = this.storeView;
    seen.offset = this.stored;
    seen.table = this.recent;
    this.recent.set(seen.key, seen);
    this.stored += bytes.length;
    this.recentBytes += bytes.length;
  }

  private age(): void {
    for (const seen of this.older.values()) if (seen.table === this.older) seen.next = undefined;
    this.older.clear();
    [this.older, this.recent, this.recentBytes] = [this.recent, new Map(), 0];
  }
}

/** A rolling hash of the last 32 bytes chooses the place, unless a line that divides two texts comes first. */
function cutAfter(bytes: Uint8Array, start: number, inString: boolean): number {
  const earliest = start + MIN_CHUNK;
  const latest = Math.min(bytes.length, start + MAX_CHUNK - 2 * LONGEST_WAIT);
  let rolling = 0;
  let lineEnd = start - LONGEST_DIVIDER;
  let at = start;
  while (at < latest) {
    const byte = bytes[at] as number;
    if (
      rolling >>> (32 - CUT_BITS) === 0 &&
      at >= earliest &&
      (rolling >>> (32 - DATA_CUT_BITS) === 0 || !isData(bytes, at))
    )
      break;
    rolling = ((rolling << 1) + Math.imul(byte, 0x9e3779b1)) | 0;
    if (byte === BACKSLASH) {
      at += escapeLength(bytes, at);
      // In a string, the body's own escapes are escaped once more.
      const endsLine = inString ? bytes[at - 1] === BACKSLASH && bytes[at] === LETTER_N : bytes[at - 1] === LETTER_N;
      if (!endsLine) continue;
      if (at - lineEnd <= LONGEST_DIVIDER && at - start > MIN_PASSAGE) return inString ? at + 1 : at;
      lineEnd = at;
    } else if (inString && byte === QUOTE) return at;
    else at++;
  }
  for (const last = at + LONGEST_WAIT; at < bytes.length && !(inString && bytes[at] === QUOTE); ) {
    const isInCharacter = ((bytes[at] as number) & 0xc0) === 0x80;
    if (isInCharacter ? at >= last + 3 : at >= last || !mayBeInEscape(bytes, at)) break;
    at += inString && bytes[at] === BACKSLASH ? escapeLength(bytes, at) : 1;
  }
  return Math.min(at, bytes.length);
}

/** No word is as long as this. */
const DATA_RUN = 32;

const isData = (bytes: Uint8Array, end: number) =>
  bytes.subarray(end - DATA_RUN, end).every((byte) => byte >= 0x2b && byte <= 0x7a && byte !== BACKSLASH);

/** How far a cut moves on to spare a character or an escape of the body's own. */
const LONGEST_WAIT = 16;

const escapeLength = (bytes: Uint8Array, at: number) => (bytes[at + 1] === 0x75 ? 6 : 2);

function mayBeInEscape(bytes: Uint8Array, at: number): boolean {
  if (bytes[at] === BACKSLASH) return bytes[at - 1] === BACKSLASH;
  for (let back = 1; back <= "\\u123".length; back++) if (bytes[at - back] === BACKSLASH) return true;
  return false;
}

function keyOf(view: DataView, start: number, end: number): number {
  let key = end - start;
  let at = start;
  for (; at + 4 <= end; at += 4) key = Math.imul((key << 5) | (key >>> 27), 0x9e3779b1) ^ view.getInt32(at, true);
  for (; at < end; at++) key = Math.imul(key, 31) + view.getUint8(at);
  // Small enough for a map to hold without allocating.
  return (key ^ (key >>> 16)) & 0x3fffffff;
}

/** Compares eight bytes at a time. Read as floats, no two runs of UTF-8 are equal unless their bytes are. */
function standsAt(view: DataView, at: number, { length, store, offset }: Seen): boolean {
  if (at + length > view.byteLength) return false;
  let i = 0;
  for (; i + 8 <= length; i += 8)
    if (view.getFloat64(at + i, true) !== store.getFloat64(offset + i, true)) return false;
  for (; i < length; i++) if (view.getUint8(at + i) !== store.getUint8(offset + i)) return false;
  return true;
}

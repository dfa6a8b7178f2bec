import { tryParse } from "../core/common/json/scan.ts";
import { Chunk, Rope } from "../core/common/rope.ts";
import { fromUtf8, toUtf8 } from "../core/common/text.ts";
import { viewOf } from "./bytes.ts";
import { cutAfter } from "./cuts.ts";
import { MAX_REMEMBERED } from "./limits.ts";

/** Remembered bytes lie side by side in blocks of this size. */
const STORE_SIZE = 2 ** 18;

/** Bytes that have been seen. */
export interface Seen {
  /** Undefined where they are not valid in a JSON string. */
  chunk: Chunk | undefined;
  length: number;
  endsNearDivider: boolean;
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
  private readonly start: Pick<Seen, "next" | "endsNearDivider"> = { next: undefined, endsNearDivider: false };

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
  take(bytes: Uint8Array, view: DataView, at: number, previous = this.start): Seen {
    if (previous === this.start && this.recentBytes > MAX_REMEMBERED) this.age();
    let seen = previous.next;
    if (!seen || !standsAt(view, at, seen)) {
      const { end, endsNearDivider, endsText } = cutAfter(bytes, at, this.inString, previous.endsNearDivider);
      const key = keyOf(view, at, end);
      seen = this.recent.get(key) ?? this.older.get(key);
      if (seen?.length !== end - at || !standsAt(view, at, seen)) {
        const chunk = this.chunkOf(bytes.subarray(at, end));
        seen = {
          chunk,
          length: end - at,
          endsNearDivider,
          key,
          store: view,
          offset: at,
          table: undefined,
          next: undefined,
        };
      }
      // A chunk that only ended with its text would cut a longer text in the wrong place.
      if (!endsText) previous.next = seen;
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

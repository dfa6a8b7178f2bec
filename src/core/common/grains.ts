import { sum } from "./lists.ts";
import type { SharedText } from "./rope.ts";
import { chunksOf, LONGEST_DIVIDER, perChunk, SHORTEST_PASSAGE } from "./rope.ts";
import { withUtf8 } from "./text.ts";

/** A grain is a short run of text, cut where the content says so. These are the grains that end in one chunk. */
export interface Grains {
  hashes: number[];
  lengths: number[];
  /** The sum of the lengths. */
  length: number;
  /** Zero, except while two texts are compared. */
  spare: number;
}

/** A grain that is not yet whole. */
interface Open {
  rolling: number;
  hash: number;
  length: number;
  /** Bytes since the last line end and the last divider, as far as that matters. */
  line: number;
  passage: number;
}

export const MIN_GRAIN = 40;
const NEW_LINE = 0x0a;

const lastCut = perChunk((): { from?: Open; grains?: Grains; to?: Open } => ({}));

/** The same grains wherever the text's chunks end. A chunk that comes again gives the same object. */
export function grainsIn(text: SharedText): Grains[] {
  const all: Grains[] = [];
  let open: Open = { rolling: 0, hash: 0, length: 0, line: LONGEST_DIVIDER, passage: SHORTEST_PASSAGE };
  for (const chunk of chunksOf(text)) {
    const last = lastCut(chunk);
    const { from } = last;
    if (
      from?.hash !== open.hash ||
      from.rolling !== open.rolling ||
      from.line !== open.line ||
      from.passage !== open.passage
    )
      Object.assign(
        last,
        withUtf8(chunk.text, (bytes, length) => cut(bytes, length, open)),
      );
    all.push(last.grains as Grains);
    open = last.to as Open;
  }
  return open.length
    ? all.concat({ hashes: [open.hash >> 1], lengths: [open.length], length: open.length, spare: 0 })
    : all;
}

function cut(bytes: Uint8Array, end: number, from: Open): { from: Open; grains: Grains; to: Open } {
  const [hashes, lengths]: [number[], number[]] = [[], []];
  let { rolling, hash, length, line, passage } = from;
  for (let at = 0; at < end; at++) {
    const byte = bytes[at] as number;
    rolling = ((rolling << 2) + Math.imul(byte, 0x9e3779b1)) | 0;
    hash = Math.imul(hash ^ byte, 0x01000193);
    // Lengths are in UTF-16, as those of texts are.
    length += byte < 0x80 ? 1 : byte < 0xc0 ? 0 : byte < 0xf0 ? 1 : 2;
    const isDivider = byte === NEW_LINE && line < LONGEST_DIVIDER;
    const endsPassage = isDivider && passage >= SHORTEST_PASSAGE;
    line = byte === NEW_LINE ? 0 : line + 1;
    passage = isDivider ? 0 : passage + 1;
    if (endsPassage) rolling = 1 << 31;
    if (endsPassage || (rolling >>> 25 === 0 && length > MIN_GRAIN)) {
      hashes.push(hash >> 1);
      lengths.push(length);
      length = hash = 0;
    }
  }
  // Copied, since lists that have grown hold room for more.
  const grains = { hashes: hashes.slice(), lengths: lengths.slice(), length: sum(lengths, (one) => one), spare: 0 };
  return {
    from,
    grains,
    to: { rolling, hash, length, line: Math.min(line, LONGEST_DIVIDER), passage: Math.min(passage, SHORTEST_PASSAGE) },
  };
}

/** The length of the grains that two texts have in common. */
export function sharedGrains(left: Grains[], right: Grains[]): number {
  let shared = 0;
  // A chunk's grains that both have need no closer look. `spare` counts how often the second has them.
  for (const grains of right) grains.spare++;
  const unmatched = left.filter((grains) => {
    if (!grains.spare) return true;
    grains.spare--;
    shared += grains.length;
    return false;
  });
  const spare = new Map<number, number>();
  for (const grains of right)
    for (; grains.spare; grains.spare--) for (const hash of grains.hashes) spare.set(hash, (spare.get(hash) ?? 0) + 1);
  for (const { hashes, lengths } of unmatched)
    for (let i = 0; i < hashes.length; i++) {
      const count = spare.get(hashes[i] as number);
      if (!count) continue;
      spare.set(hashes[i] as number, count - 1);
      shared += lengths[i] as number;
    }
  return shared;
}

import { getOrAdd, sum } from "../../common/lists.ts";
import { chunksOf, perChunk } from "../../common/rope.ts";
import { withUtf8 } from "../../common/text.ts";
import type { Block } from "../../read/prompt/block.ts";

/** A grain is a short run of text, cut where the content says so. These are the grains that end in one chunk. */
export interface Grains {
  hashes: number[];
  lengths: number[];
  /** The sum of the lengths. */
  length: number;
}

/** A grain that is not yet whole. */
interface Open {
  rolling: number;
  hash: number;
  length: number;
}

export const MIN_GRAIN = 40;

const known = new WeakMap<Block, Grains[]>();
const lastCut = perChunk((): { from?: Open; grains?: Grains; to?: Open } => ({}));

/** The same grains wherever the text's chunks end. A chunk that comes again gives the same object. */
export const grainsOf = (block: Block): Grains[] =>
  getOrAdd(known, block, () => {
    const { text } = block;
    const all: Grains[] = [];
    let open: Open = { rolling: 0, hash: 0, length: 0 };
    for (const chunk of chunksOf(text)) {
      const last = lastCut(chunk);
      if (last.from?.hash !== open.hash || last.from.rolling !== open.rolling)
        Object.assign(
          last,
          withUtf8(chunk.text, (bytes, length) => cut(bytes, length, open)),
        );
      all.push(last.grains as Grains);
      open = last.to as Open;
    }
    if (open.length) all.push({ hashes: [open.hash >> 1], lengths: [open.length], length: open.length });
    return all;
  });

function cut(bytes: Uint8Array, end: number, from: Open): { from: Open; grains: Grains; to: Open } {
  const [hashes, lengths]: [number[], number[]] = [[], []];
  let { rolling, hash, length } = from;
  for (let at = 0; at < end; at++) {
    const byte = bytes[at] as number;
    rolling = ((rolling << 2) + Math.imul(byte, 0x9e3779b1)) | 0;
    hash = Math.imul(hash ^ byte, 0x01000193);
    // Lengths are in UTF-16, as those of texts are.
    length += byte < 0x80 ? 1 : byte < 0xc0 ? 0 : byte < 0xf0 ? 1 : 2;
    if (rolling >>> 25 === 0 && length > MIN_GRAIN) {
      hashes.push(hash >> 1);
      lengths.push(length);
      length = hash = 0;
    }
  }
  // Copied, since lists that have grown hold room for more.
  const grains = { hashes: hashes.slice(), lengths: lengths.slice(), length: sum(lengths, (one) => one) };
  return { from, grains, to: { rolling, hash, length } };
}

/** The length of the grains that two blocks have in common. */
export function sharedGrains(a: Block, b: Block): number {
  let [left, right] = [grainsOf(a), grainsOf(b)];
  const others = new Set(right);
  let shared = 0;
  const paired = new Set<Grains>();
  left = left.filter((grains) => {
    if (!others.has(grains) || paired.has(grains)) return true;
    paired.add(grains);
    shared += grains.length;
    return false;
  });
  right = right.filter((grains) => !paired.delete(grains));

  const unpaired = new Map<number, number>();
  for (const { hashes } of right) for (const hash of hashes) unpaired.set(hash, (unpaired.get(hash) ?? 0) + 1);
  for (const { hashes, lengths } of left)
    for (let i = 0; i < hashes.length; i++) {
      const count = unpaired.get(hashes[i] as number);
      if (!count) continue;
      unpaired.set(hashes[i] as number, count - 1);
      shared += lengths[i] as number;
    }
  return shared;
}

import { flatMap } from "./lists.ts";

let factCount = 0;

/** A run of text that may come again. Whatever is worked out from it is worked out once. */
export class Chunk {
  readonly facts: unknown[] = new Array(factCount);

  constructor(readonly text: string) {}
}

/** Makes a function of a chunk remember its result. A field of the chunk is far quicker to reach than a WeakMap. */
export function perChunk<T>(compute: (chunk: Chunk) => T): (chunk: Chunk) => T {
  const slot = factCount++;
  return (chunk) => {
    chunk.facts[slot] ??= compute(chunk);
    return chunk.facts[slot] as T;
  };
}

/** A long text as chunks, which it shares with the texts that repeat it. It is never held as one string. */
export class Rope {
  readonly length: number;

  constructor(readonly chunks: Chunk[]) {
    let length = 0;
    for (const { text } of chunks) length += text.length;
    this.length = length;
  }

  /** A stretch of it that shares all its whole chunks. */
  part(start: number, end = this.length): Rope {
    const chunks: Chunk[] = [];
    let at = 0;
    for (const chunk of this.chunks) {
      if (at >= end) break;
      const next = at + chunk.text.length;
      if (at >= start && next <= end) chunks.push(chunk);
      else if (next > start) chunks.push(new Chunk(chunk.text.slice(Math.max(0, start - at), end - at)));
      at = next;
    }
    return new Rope(chunks);
  }

  slice(start = 0, end = this.length): string {
    return String(this.part(start < 0 ? Math.max(0, this.length + start) : start, end));
  }

  toString(): string {
    return this.chunks.map(({ text }) => text).join("");
  }

  toJSON(): string {
    return String(this);
  }
}

/** `String(text)` copies all of a rope, so code that runs for every request takes slices or parts. */
export type SharedText = string | Rope;

/** Up to this length, a text is quicker to handle as a string. */
export const LONGEST_FLAT = 4096;

export const chunksOf = (text: SharedText): Chunk[] =>
  typeof text === "string" ? (text ? [new Chunk(text)] : []) : text.chunks;

export function partOf(text: SharedText, start: number, end = text.length): SharedText {
  return typeof text === "string" || end - start <= LONGEST_FLAT ? text.slice(start, end) : text.part(start, end);
}

export function joined(texts: SharedText[]): SharedText {
  if (texts.every((text) => typeof text === "string")) return texts.join("");
  return texts.length === 1 ? (texts[0] as SharedText) : new Rope(flatMap(texts, chunksOf));
}

/** Apps join texts with a blank line or one this short, such as a rule or a closing tag. A cut there keeps each text's chunks the same in any order. */
export const LONGEST_DIVIDER = 12;
/** Dividers that stand closer than this are a table's or a program's short lines. */
export const SHORTEST_PASSAGE = 200;

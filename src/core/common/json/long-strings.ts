import { Chunk, perChunk, type SharedText } from "../rope.ts";

/** A chunk that lies wholly inside a JSON string, and splits no escape. */
export class InString extends Chunk {}

/** A run of such chunks, and where it stood in the skeleton. */
export interface Gap {
  at: number;
  chunks: Chunk[];
  length: number;
}

/** JSON without the insides of its long strings, which a parser then need not read. */
export function skeletonOf(source: SharedText): { text: string; gaps: Gap[] } {
  const gaps: Gap[] = [];
  if (typeof source === "string") return { text: source, gaps };
  const kept: string[] = [];
  let at = 0;
  for (const chunk of source.chunks) {
    if (chunk instanceof InString) {
      if (gaps.at(-1)?.at !== at) gaps.push({ at, chunks: [], length: 0 });
      const gap = gaps.at(-1) as Gap;
      gap.chunks.push(chunk);
      gap.length += chunk.text.length;
    } else {
      kept.push(chunk.text);
      at += chunk.text.length;
    }
  }
  return { text: kept.join(""), gaps };
}

/** Throws a SyntaxError for what is not valid inside a string. */
export const unescaped = perChunk((chunk) => {
  const text: string = JSON.parse(`"${chunk.text}"`);
  return text.length === chunk.text.length ? chunk : new Chunk(text);
});

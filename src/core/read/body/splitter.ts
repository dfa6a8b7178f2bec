import { chain, hash } from "../../common/hash.ts";
import { sum } from "../../common/lists.ts";
import { measure, utf8Length } from "../../common/measure.ts";
import type { Chunk, SharedText } from "../../common/rope.ts";
import { chunksOf, LONGEST_FLAT, partOf, perChunk, Rope } from "../../common/rope.ts";
import { detach, isSameText } from "../../common/text.ts";
import { Body, type Piece } from "./body.ts";
import { membersOf } from "./members.ts";
import { asInString, cutAtValues, START } from "./values.ts";

/** The piece that a chunk last opened. */
const lastPiece = perChunk((): { piece?: Piece; chunks: Chunk[] } => ({ chunks: [] }));

const isSameList = (a: Chunk[], b: Chunk[]) => a.length === b.length && a.every((chunk, i) => chunk === b[i]);

/** Splits JSON objects into pieces. Each chunk remembers how it was cut, so only new ones are read. */
export class Splitter {
  /** The length of the distinct pieces seen. */
  size = 0;
  private readonly known = new Map<number, Piece>();

  /** Capture and then the analysis ask for the same text, and so share its pieces. */
  private static last: { text: SharedText; body: Body } | undefined;

  split(text: SharedText): Body {
    if (Splitter.last?.text !== text) Splitter.last = { text, body: this.scan(text) };
    return Splitter.last.body;
  }

  private scan(text: SharedText): Body {
    const pieces: Piece[] = [];
    let state: typeof START | null = START;
    let lead = "";
    let value: Chunk[] | undefined;
    for (const chunk of chunksOf(text)) {
      const inside = value && asInString(chunk, state);
      if (inside) {
        value?.push(inside);
        continue;
      }
      const { parts, to } = cutAtValues(chunk, state);
      for (let i = 0; i < parts.length; i++) {
        const part = parts[i] as Chunk;
        if (i && value) {
          // Most pieces are made of the same chunks as when they were last seen.
          const last = lastPiece(value[0] ?? part);
          if (last.piece?.lead !== lead || !isSameList(last.chunks, value)) {
            last.piece = this.intern(lead, new Rope(value));
            last.chunks = value;
          }
          pieces.push(last.piece);
          [lead, value] = ["", undefined];
        } else if (i) value = [];
        if (!value) lead += part.text;
        else if (part.text) value.push(part);
      }
      state = to;
      if (!state) break;
    }
    const { members, whole, flaw } = membersOf(pieces, lead);
    const kept = pieces.slice(0, whole);
    if (!flaw) return new Body(kept, members.slice(), detach(lead), null);
    const tail = partOf(
      text,
      sum(kept, (piece) => piece.lead.length + piece.value.length),
    );
    return new Body(kept, members, tail, state || flaw === "malformed" ? flaw : "too-deep");
  }

  private intern(lead: string, value: Rope): Piece {
    const { id, bytes } = measure(value);
    const key = lead === "," ? id : chain(id, hash(lead));
    const known = this.known.get(key);
    if (known?.lead === lead && isSameText(known.value, value)) return known;
    const piece = {
      lead: detach(lead),
      // A short value lets go of its chunks.
      value: value.length > LONGEST_FLAT ? value : value.chunks.length > 1 ? String(value) : detach(String(value)),
      bytes: utf8Length(lead) + bytes,
      parsed: undefined,
      shape: undefined,
      blocks: undefined,
      masked: undefined,
    };
    this.known.set(key, piece);
    this.size += value.length;
    return piece;
  }
}

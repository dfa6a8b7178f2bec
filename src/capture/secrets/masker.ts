import { skeletonOf } from "../../core/common/json/long-strings.ts";
import { nth } from "../../core/common/lists.ts";
import type { Chunk, Rope, SharedText } from "../../core/common/rope.ts";
import { perChunk } from "../../core/common/rope.ts";
import type { Body } from "../../core/read/body/body.ts";
import type { SecretNumbers } from "./mask.ts";
import { hasSecretField, hasSecretText, maskCredentials, maskText } from "./mask.ts";

/** A secret is known for one within this many characters of its start. */
const LEAD = 400;
/** No secret is longer than this, however it is escaped. */
const REACH = 32_768;

/** The chunk that it followed when it was found to hold no secret. */
const cleared = perChunk((): { after?: Chunk | null } => ({}));

/** Masks credentials in request bodies, looking at repeated text once. */
export class Masker {
  private readonly numbers: SecretNumbers = new Map();

  /** Undefined where there is nothing to mask. */
  mask(body: Body, known: string[]): string | undefined {
    if (body.flaw) {
      const text = String(body.text());
      const masked = maskCredentials(text, known, "", this.numbers);
      return masked === text ? undefined : masked;
    }
    let isClean = true;
    for (const { key, first, end } of body.members) {
      for (let i = first; i < end; i++) {
        const piece = nth(body.pieces, i);
        if (piece.masked === undefined) piece.masked = this.maskValue(piece.value, key, known);
        isClean &&= piece.masked === null;
      }
    }
    if (isClean) return undefined;
    return body.pieces.map((piece) => piece.lead + (piece.masked ?? piece.value)).join("") + body.tail;
  }

  private maskValue(value: SharedText, key: string, known: string[]): string | null {
    const isWhole = typeof value === "string" || hasSecretField(skeletonOf(value).text, key);
    let masked = "";
    let done = 0;
    for (const [start, end] of isWhole ? [[0, value.length] as const] : placesToMask(value as Rope, known)) {
      const text = value.slice(start, end);
      const hidden = isWhole ? maskCredentials(text, known, key, this.numbers) : maskText(text, known, this.numbers);
      if (hidden === text) continue;
      masked += value.slice(done, start) + hidden;
      done = end;
    }
    return done ? masked + value.slice(done) : null;
  }
}

/** The stretches of a long value that hold a secret, each with room for all of it. */
function placesToMask(value: Rope, known: string[]): [start: number, end: number][] {
  const places: [number, number][] = [];
  const starts: number[] = [];
  let at = 0;
  for (const [i, chunk] of value.chunks.entries()) {
    starts.push(at);
    at += chunk.text.length;
    const before = value.chunks[i - 1] ?? null;
    if (cleared(chunk).after === before) continue;
    let [lead, first] = ["", i];
    while (first > 0 && lead.length < LEAD) lead = nth(value.chunks, --first).text + lead;
    // After another chunk than last time, only the seam is new.
    const unseen = cleared(chunk).after === undefined ? chunk.text : chunk.text.slice(0, LEAD);
    if (!hasSecretText(lead.slice(-LEAD) + unseen, known)) {
      cleared(chunk).after = before;
      continue;
    }
    const [last, end] = [places.at(-1), Math.min(value.length, at + REACH)];
    if (last && nth(starts, first) <= last[1]) last[1] = end;
    else places.push([nth(starts, first), end]);
  }
  return places;
}

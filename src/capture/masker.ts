import { nth } from "../core/common/lists.ts";
import type { Body, Piece } from "../core/read/body/body.ts";
import { maskCredentials, type SecretNumbers } from "../core/secrets.ts";

/** Masks credentials in request bodies, looking at each repeated piece once. */
export class Masker {
  private readonly masked = new WeakMap<Piece, string>();
  private readonly numbers: SecretNumbers = new Map();

  mask(text: string, body: Body, known: string[]): string {
    if (body.flaw) return maskCredentials(text, known, "", this.numbers);
    let clean = true;
    for (const { key, first, end } of body.members) {
      for (let i = first; i < end; i++) {
        const piece = nth(body.pieces, i);
        let masked = this.masked.get(piece);
        if (masked === undefined) {
          masked = maskPiece(piece, key, known, this.numbers);
          this.masked.set(piece, masked);
        }
        clean &&= masked === piece.text;
      }
    }
    return clean ? text : body.pieces.map((piece) => this.masked.get(piece)).join("") + body.tail;
  }
}

function maskPiece({ text, lead }: Piece, key: string, known: string[], numbers: SecretNumbers): string {
  const value = text.slice(lead);
  const masked = maskCredentials(value, known, key, numbers);
  return masked === value ? text : text.slice(0, lead) + masked;
}

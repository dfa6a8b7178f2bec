import { hash } from "../../common/hash.ts";
import { CUT, skipSpace, stringEnd, TOO_DEEP, tryParse, valueEnd } from "../../common/json/scan.ts";
import { detach } from "../../common/text.ts";
import { Body, type Member, type Piece } from "./body.ts";

/**
 * Splits JSON objects into pieces. A piece usually follows the same piece as last time,
 * so repeated text costs one comparison and only new text is scanned.
 */
export class Splitter {
  /** The length of the distinct pieces seen. */
  size = 0;
  private readonly known = new Map<number, Piece>();
  private readonly start: Piece = { text: "", lead: 0, bytes: 0, next: undefined };

  /** Capture and then the analysis ask for the same text, and so share its pieces. */
  private static last: { text: string; body: Body } | undefined;

  split(text: string): Body {
    if (Splitter.last?.text !== text) Splitter.last = { text, body: this.scan(text) };
    return Splitter.last.body;
  }

  private scan(text: string): Body {
    const pieces: Piece[] = [];
    const members: Member[] = [];
    let taken = 0;
    let at = 0;

    const eat = (mark: string): boolean => {
      at = skipSpace(text, at);
      if (text[at] !== mark) return false;
      at = skipSpace(text, at + 1);
      return true;
    };
    const broken = (): Body["flaw"] => (at >= text.length ? "cut" : "malformed");

    const readValue = (): Body["flaw"] => {
      const previous = pieces.at(-1) ?? this.start;
      let piece = previous.next;
      if (!piece || !standsAt(text, taken, at - taken, piece)) {
        const end = valueEnd(text, at);
        if (end === CUT) return "cut";
        if (end === TOO_DEEP) return "too-deep";
        if (end === at) return "malformed";
        piece = this.intern(text.slice(taken, end), at - taken);
        previous.next = piece;
      }
      pieces.push(piece);
      taken += piece.text.length;
      at = taken;
      return null;
    };

    const readSeparated = (close: string, readOne: () => Body["flaw"]): Body["flaw"] => {
      if (eat(close)) return null;
      do {
        const flaw = readOne();
        if (flaw) return flaw;
      } while (eat(","));
      return eat(close) ? null : broken();
    };

    const readMember = (): Body["flaw"] => {
      if (text[at] !== '"') return broken();
      const keyEnd = stringEnd(text, at);
      if (keyEnd === CUT) return "cut";
      const key = tryParse(text.slice(at, keyEnd));
      at = keyEnd;
      if (typeof key !== "string" || !eat(":")) return broken();
      const first = pieces.length;
      const list = eat("[");
      const flaw = list ? readSeparated("]", readValue) : readValue();
      if (list || !flaw) members.push({ key, list, first, end: pieces.length });
      return flaw;
    };

    const flaw = eat("{") ? readSeparated("}", readMember) : broken();
    return new Body(
      pieces.slice(),
      members,
      detach(text.slice(taken)),
      flaw ?? (at < text.length ? "malformed" : null),
    );
  }

  private intern(text: string, lead: number): Piece {
    const key = hash(text, lead);
    const known = this.known.get(key);
    if (known?.text === text) return known;
    const piece = { text: detach(text), lead, bytes: undefined, next: undefined };
    this.known.set(key, piece);
    this.size += text.length;
    return piece;
  }
}

/** A number or a literal could go on past the piece, so only values that close themselves can be matched. */
function standsAt(text: string, at: number, lead: number, piece: Piece): boolean {
  const opening = piece.text[lead];
  const closesItself = opening === "{" || opening === '"' || opening === "[";
  return piece.lead === lead && closesItself && text.slice(at, at + piece.text.length) === piece.text;
}

import { tryParse } from "../../common/json/scan.ts";
import { getOrAdd, nth } from "../../common/lists.ts";
import { utf8Length } from "../../common/text.ts";

/** A top-level value of a body, or one element of a top-level list. Requests that repeat it share one object. */
export interface Piece {
  /** The value, after the punctuation and key that lead up to it. */
  text: string;
  /** Where the value starts in `text`. */
  lead: number;
  /** Counted when first needed. */
  bytes: number | undefined;
  /** The piece that followed it last time. */
  next: Piece | undefined;
}

/** The pieces from `first` up to `end`. */
export interface Member {
  key: string;
  list: boolean;
  first: number;
  end: number;
}

/** A request body as shared pieces, so that a session holds and parses repeated text once. */
export class Body {
  constructor(
    readonly pieces: Piece[],
    readonly members: Member[],
    /** What follows the last whole piece. */
    readonly tail: string,
    readonly flaw: "cut" | "malformed" | "too-deep" | null,
  ) {}

  /** The first of these keys that is present and not null. Of duplicate keys the last counts, as in JSON.parse. */
  member(...keys: string[]): Member | undefined {
    for (const key of keys) {
      const member = this.members.findLast((candidate) => candidate.key === key);
      if (member && (member.list || !nth(this.pieces, member.first).text.endsWith("null"))) return member;
    }
    return undefined;
  }

  has(...keys: string[]): boolean {
    return this.member(...keys) !== undefined;
  }

  /** The value at a dotted path of keys. */
  value(path: string): unknown {
    const [key = "", ...rest] = path.split(".");
    const member = this.member(key);
    if (!member || (member.list && rest.length)) return undefined;
    const found = this.pieces.slice(member.first, member.end).map(valueOfPiece);
    const inside = (value: unknown, name: string) => (value as Record<string, unknown> | undefined)?.[name];
    return rest.reduce(inside, member.list ? found : found[0]) ?? undefined;
  }

  string(path: string): string | undefined {
    const value = this.value(path);
    return typeof value === "string" && value ? value : undefined;
  }

  /** The first element of a list, which is enough to tell its shape. */
  firstOf(key: string): Record<string, unknown> {
    const member = this.member(key);
    const first = member?.list && member.first < member.end ? valueOfPiece(nth(this.pieces, member.first)) : undefined;
    return typeof first === "object" && first ? (first as Record<string, unknown>) : {};
  }

  /** The keys and indexes that lead to a piece's value. */
  pathTo(piece: number): (string | number)[] {
    const member = this.members.find(({ first, end }) => first <= piece && piece < end);
    return !member ? [] : member.list ? [member.key, piece - member.first] : [member.key];
  }

  bytesBefore(piece: number): number {
    let bytes = 0;
    for (const before of this.pieces.slice(0, piece)) {
      before.bytes ??= utf8Length(before.text);
      bytes += before.bytes;
    }
    return bytes;
  }

  /** The body as sent, from a piece on. */
  text(from = 0): string {
    return (
      this.pieces
        .slice(from)
        .map((piece) => piece.text)
        .join("") + this.tail
    );
  }
}

const values = new WeakMap<Piece, unknown>();
const valueOfPiece = (piece: Piece): unknown => getOrAdd(values, piece, () => tryParse(piece.text.slice(piece.lead)));

export const pointer = (path: (string | number)[]): string =>
  path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

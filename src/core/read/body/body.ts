import { skeletonOf } from "../../common/json/long-strings.ts";
import { tryParse } from "../../common/json/scan.ts";
import { nth, sum } from "../../common/lists.ts";
import type { SharedText } from "../../common/rope.ts";
import { joined } from "../../common/rope.ts";
import type { Part } from "../prompt/block.ts";
import type { Reader } from "../prompt/readers.ts";

/** A top-level value of a body, or one element of a top-level list. Requests that repeat it share one object. */
export interface Piece {
  /** The punctuation and key that lead up to the value. */
  lead: string;
  value: SharedText;
  /** Of both. */
  bytes: number;
  /** What has been worked out from it. A session has so many pieces that WeakMaps would slow the collector. */
  parsed: unknown;
  shape: unknown;
  blocks: { read: Reader; parts: Part[] } | undefined;
  /** Its value with credentials masked; null where it has none. */
  masked: string | null | undefined;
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
    readonly tail: SharedText,
    readonly flaw: "cut" | "malformed" | "too-deep" | null,
  ) {}

  /** The first of these keys that is present and not null. Of duplicate keys the last counts, as in JSON.parse. */
  member(...keys: string[]): Member | undefined {
    for (const key of keys) {
      let member: Member | undefined;
      for (const candidate of this.members) if (candidate.key === key) member = candidate;
      if (member && (member.list || nth(this.pieces, member.first).value !== "null")) return member;
    }
    return undefined;
  }

  has(...keys: string[]): boolean {
    return this.member(...keys) !== undefined;
  }

  /** The value at a dotted path of keys. */
  value(path: string): unknown {
    const dot = path.indexOf(".");
    const member = this.member(dot < 0 ? path : path.slice(0, dot));
    if (!member || (member.list && dot >= 0)) return undefined;
    const rest = dot < 0 ? [] : path.slice(dot + 1).split(".");
    const found = this.pieces.slice(member.first, member.end).map(valueOfPiece);
    const inside = (value: unknown, name: string) => (value as Record<string, unknown> | undefined)?.[name];
    return rest.reduce(inside, member.list ? found : found[0]) ?? undefined;
  }

  string(path: string): string | undefined {
    const value = this.value(path);
    return typeof value === "string" && value ? value : undefined;
  }

  /** Whether a field is a string, or a list that opens with one. */
  holdsText(key: string): boolean {
    const member = this.member(key);
    return (
      member !== undefined && member.first < member.end && nth(this.pieces, member.first).value.slice(0, 1) === '"'
    );
  }

  /** The first element of a list, which is enough to tell its shape. Long strings in it are cut short. */
  firstOf(key: string): Record<string, unknown> {
    const member = this.member(key);
    const first = member?.list && member.first < member.end ? shapeOf(nth(this.pieces, member.first)) : undefined;
    return typeof first === "object" && first ? (first as Record<string, unknown>) : {};
  }

  /** The keys and indexes that lead to a piece's value. */
  pathTo(piece: number): (string | number)[] {
    const member = this.members.find(({ first, end }) => first <= piece && piece < end);
    return !member ? [] : member.list ? [member.key, piece - member.first] : [member.key];
  }

  bytesBefore(piece: number): number {
    return sum(this.pieces.slice(0, piece), ({ bytes }) => bytes);
  }

  /** The body as sent. */
  text(): SharedText {
    return joined([...this.pieces.flatMap(({ lead, value }) => [lead, value]), this.tail]);
  }
}

function valueOfPiece(piece: Piece): unknown {
  piece.parsed ??= tryParse(String(piece.value));
  return piece.parsed;
}

function shapeOf(piece: Piece): unknown {
  piece.shape ??= tryParse(skeletonOf(piece.value).text);
  return piece.shape;
}

export const pointer = (path: (string | number)[]): string =>
  path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

import { tryParse } from "../../common/json/scan.ts";
import type { Body, Member, Piece } from "./body.ts";

/** For each place in a JSON object, the place that each token leads to. */
const GRAMMAR: Record<string, Record<string, string>> = {
  start: { "{": "open" },
  open: { '"': "key", "}": "end" },
  key: { ":": "colon" },
  colon: { value: "member", "[": "list" },
  list: { value: "element", "]": "member" },
  element: { ",": "nextElement", "]": "member" },
  nextElement: { value: "element" },
  member: { ",": "nextKey", "}": "end" },
  nextKey: { '"': "key" },
};

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*("|\\?$)|\S/gs;

/** Reads the keys and punctuation around the pieces. `whole` is how many of them stand before any flaw. */
export function membersOf(pieces: Piece[], lastLead: string): Pick<Body, "members" | "flaw"> & { whole: number } {
  const members: Member[] = [];
  let place: string | undefined = "start";
  let key: unknown;
  let whole = 0;

  function readLead(lead: string): void {
    TOKEN.lastIndex = 0;
    for (let token = TOKEN.exec(lead); token && place; token = TOKEN.exec(lead)) {
      place = GRAMMAR[place]?.[token[0].charAt(0)];
      if (place === "list") members.push({ key: String(key), list: true, first: whole, end: whole });
      if (place !== "key" || token[1] !== '"') continue;
      key = token[0].includes("\\") ? tryParse(token[0]) : token[0].slice(1, -1);
      if (key === undefined) place = undefined;
    }
  }

  for (const { lead } of pieces) {
    // Nearly every piece is one more element of a list.
    if (place !== "element" || lead.trim() !== ",") {
      readLead(lead);
      place = place && GRAMMAR[place]?.value;
    }
    if (!place) break;
    if (place === "member") members.push({ key: String(key), list: false, first: whole, end: whole });
    (members.at(-1) as Member).end = ++whole;
  }
  readLead(lastLead);
  return { members, whole, flaw: place === "end" ? null : place ? "cut" : "malformed" };
}

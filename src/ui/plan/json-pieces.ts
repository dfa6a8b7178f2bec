import { atCharacter } from "../../core/common/text.ts";
import type { Range } from "../../core/contract/views.ts";
import { LEAST_CUT, type Piece, textPieces } from "../details/diff/pieces.ts";
import type { JsonPart } from "../host.ts";

/** Unchanged JSON is shown for this many lines on each side of a change, and at most this many characters. */
const CONTEXT_LINES = 3;
const CONTEXT = 240;

export function jsonPieces(parts: JsonPart[]): Piece[] {
  return parts.flatMap((part, index): Piece[] => {
    if ("same" in part) return unchanged(part.same, parts[index - 1], parts[index + 1]);
    const { before, after, spans } = part;
    return spans.length ? textPieces(before, after, spans, { indented: true }) : [{ type: "lines", before, after }];
  });
}

/** The place of the next change heads the lines that lead to it. */
function unchanged(text: string, previous?: JsonPart, next?: JsonPart): Piece[] {
  const head = text.slice(0, CONTEXT).split("\n").slice(0, CONTEXT_LINES).join("\n");
  const tail = text.slice(-CONTEXT).split("\n").slice(-CONTEXT_LINES).join("\n");
  const from = previous ? atCharacter(text, head.length) : 0;
  const to = next ? atCharacter(text, text.length - tail.length) : text.length;
  const piece = (type: "context" | "folded", ...range: Range): Piece[] =>
    range[0] < range[1] ? [{ type, text, range }] : [];
  if (to - from < LEAST_CUT) return piece("context", 0, text.length);
  return [
    ...piece("context", 0, from),
    ...piece("folded", from + Number(text[from] === "\n"), to - Number(text[to - 1] === "\n")),
    ...(next && "place" in next ? [{ type: "heading" as const, place: next.place }] : []),
    ...piece("context", to, text.length),
  ];
}

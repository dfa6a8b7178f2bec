import { nth } from "../../../core/common/lists.ts";
import { atCharacter } from "../../../core/common/text.ts";
import type { BlockView, Comparison, DiffStep, Range, Span } from "../../../core/contract/views.ts";
import { blockName } from "../block-name.ts";

/** A comparison cut into what the diff draws, top to bottom. */
export type Piece =
  | { type: "same" | "appended" | "removed" | "added"; blocks: BlockView[] }
  | { type: "moved"; moves: Move[] }
  | { type: "heading"; name?: string; place: string | null }
  | { type: "context" | "folded"; text: string; range: Range; block?: BlockView }
  | { type: "lines"; before: string; after: string }
  | { type: "images"; before: BlockView; after: BlockView }
  | { type: "edit"; before: Side; after: Side };

export interface Move {
  block: BlockView;
  /** Places within the block's section, from 1. */
  from: number;
  to: number;
}

export interface Side {
  text: string;
  range: Range;
  marks: Range[];
  caret?: number;
  /** Its white space is only layout. */
  indented?: boolean;
}

/** Characters of a long line to keep on each side of a change. */
const CONTEXT = 100;
/** A fold over fewer characters would take more room than they do. */
export const LEAST_CUT = 40;
const MOST_SPANS = 30;

export const isChange = ({ type }: Piece): boolean =>
  ["removed", "added", "moved", "images", "edit", "lines"].includes(type);

export function piecesOf({ before, after, steps }: Comparison): Piece[] {
  const pieces: Piece[] = [];
  const [placesBefore, placesAfter] = [placesOf(before), placesOf(after)];
  for (const step of steps) {
    const last = pieces.at(-1);
    const block = step.type === "removed" ? nth(before, step.before) : nth(after, step.after);
    if (step.type === "edited") {
      for (const piece of editPieces(nth(before, step.before), block, step)) pieces.push(piece);
    } else if (step.type === "moved") {
      const move = { block, from: placesBefore[step.before] ?? 0, to: placesAfter[step.after] ?? 0 };
      if (last?.type === "moved") last.moves.push(move);
      else pieces.push({ type: "moved", moves: [move] });
    } else if (last?.type === step.type) last.blocks.push(block);
    else pieces.push({ type: step.type, blocks: [block] });
  }
  return pieces;
}

function placesOf(blocks: BlockView[]): number[] {
  const seen = { tools: 0, system: 0, messages: 0 };
  return blocks.map(({ section }) => ++seen[section]);
}

function editPieces(before: BlockView, after: BlockView, { spans, caret }: DiffStep & { type: "edited" }): Piece[] {
  const pieces: Piece[] = [{ type: "heading", name: blockName(after), place: after.pointer }];
  const sameImages = before.images.join() === after.images.join();
  if (!sameImages) pieces.push({ type: "images", before, after });
  if (!sameImages && after.kind === "media") return pieces;
  return pieces.concat(
    textPieces(before.text, after.text, spans, { caret }).map((piece) =>
      piece.type === "folded" ? { ...piece, block: after } : piece,
    ),
  );
}

/** Two versions of a text: each changed line, with the rest folded. */
export function textPieces(
  before: string,
  after: string,
  spans: Span[],
  { caret, indented }: Pick<Side, "caret" | "indented">,
): Piece[] {
  const pieces: Piece[] = [];
  const hunks = hunksOf(spans, after);
  let done = 0;
  hunks.forEach((hunk, index) => {
    const [first, last] = [nth(hunk, 0), nth(hunk, hunk.length - 1)];
    const lead = first.after[0] - Math.max(done, lineStart(after, first.after[0]));
    const trail =
      Math.min(hunks[index + 1]?.[0]?.after[0] ?? after.length, lineEnd(after, last.after[1])) - last.after[1];
    const side = (name: keyof Span, text: string): Side => ({
      text,
      range: [first[name][0] - lead, last[name][1] + trail],
      marks: hunk.map((span) => span[name]),
      caret: index === 0 ? caret : undefined,
      indented,
    });
    pieces.push(...unchanged(after, [done, first.after[0] - lead]), {
      type: "edit",
      before: side("before", before),
      after: side("after", after),
    });
    done = last.after[1] + trail;
  });
  return [...pieces, ...unchanged(after, [done, after.length])];
}

/** Gathers the spans that stand close together on one line. */
function hunksOf(spans: Span[], text: string): Span[][] {
  const hunks: Span[][] = [];
  for (const span of spans) {
    const hunk = hunks.at(-1) ?? [];
    const end = hunk.at(-1)?.after[1];
    const near =
      end !== undefined && span.after[0] - end <= 2 * CONTEXT && !text.slice(end, span.after[0]).includes("\n");
    if (near && hunk.length < MOST_SPANS) hunk.push(span);
    else hunks.push([span]);
  }
  return hunks;
}

/** Text between changes: the line that touches a change is shown, and the rest is folded. */
function unchanged(text: string, [from, to]: Range): Piece[] {
  const start = from > 0 && text[from] === "\n" ? from + 1 : from;
  const end = to < text.length && text[to - 1] === "\n" ? to - 1 : to;
  const foldStart = start > from ? lineEnd(text, start) : start;
  const foldEnd = end < to ? lineStart(text, end) : end;
  const parts: ["context" | "folded", ...Range][] =
    foldEnd - foldStart < 20
      ? [["context", start, end]]
      : [
          ["context", start, foldStart],
          [
            "folded",
            foldStart + Number(text[foldStart] === "\n" && foldStart > 0),
            foldEnd - Number(text[foldEnd - 1] === "\n"),
          ],
          ["context", foldEnd, end],
        ];
  return parts.flatMap(([type, ...range]) => (range[0] < range[1] ? [{ type, text, range }] : []));
}

function lineStart(text: string, offset: number): number {
  const limit = offset < CONTEXT + LEAST_CUT ? 0 : atCharacter(text, offset - CONTEXT);
  return limit + text.slice(limit, offset).lastIndexOf("\n") + 1;
}

function lineEnd(text: string, offset: number): number {
  const limit = text.length - offset < CONTEXT + LEAST_CUT ? text.length : atCharacter(text, offset + CONTEXT);
  const found = text.slice(offset, limit).indexOf("\n");
  return found < 0 ? limit : offset + found;
}

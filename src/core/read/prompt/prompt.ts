import { parseStrict } from "../../common/json/parse.ts";
import { getOrAdd, nth, range } from "../../common/lists.ts";
import type { BlockView } from "../../contract/views.ts";
import type { Body, Piece } from "../body/body.ts";
import { type Block, isFromModel, isFromUser, type Part, type Spelling } from "./block.ts";
import type { Reader } from "./readers.ts";

export type Section = BlockView["section"];
export const SECTIONS: Section[] = ["tools", "system", "messages"];

/** Where a format keeps each section: the keys that may hold it, any key that holds its end, and how to read one piece. */
export type Layout = Partial<Record<Section, { keys: string[]; lastKey?: string; read: Reader }>>;

/** A breakpoint after the first `end` blocks. */
export interface Marker {
  end: number;
  ttl: string | undefined;
  /** No block of the request carries it. */
  implied?: boolean;
}

/** A request's blocks in cache order. */
export interface Prompt {
  body: Body;
  layout: Layout;
  blocks: Block[];
  /** For each block, the piece of the body that it stands in; -1 for what the provider holds. */
  pieceOf: Int32Array;
  toolsEnd: number;
  systemEnd: number;
  markers: Marker[];
}

export type Sections = Pick<Prompt, "blocks" | "toolsEnd" | "systemEnd">;

export const rangeOf = ({ toolsEnd, systemEnd, blocks }: Sections, section: Section): [start: number, end: number] =>
  section === "tools" ? [0, toolsEnd] : section === "system" ? [toolsEnd, systemEnd] : [systemEnd, blocks.length];

export const sectionOf = ({ toolsEnd, systemEnd }: Sections, index: number): Section =>
  index < toolsEnd ? "tools" : index < systemEnd ? "system" : "messages";

/** Where the blocks start that the model has yet to answer. */
export const lastTurnOf = ({ blocks, systemEnd }: Sections): number =>
  Math.max(systemEnd, blocks.findLastIndex(isFromModel) + 1);

/** The blocks that hold the user's latest words. In a tool loop these stand before the last turn. */
export function lastQuestionOf({ blocks, systemEnd }: Sections, within = blocks.length): [start: number, end: number] {
  let end = within;
  while (end > 0 && !isFromUser(blocks[end - 1] as Block)) end--;
  let start = end;
  while (start > systemEnd && !isFromModel(nth(blocks, start - 1))) start--;
  return [start, end];
}

const parse = (piece: Piece, read: Reader): Part[] => read(parseStrict(piece.value));

const RECENT_PIECES = 32;
const recent = new Map<Piece, Part[]>();

/** Syntax trees outweigh their text and only changed blocks need them, so they are dropped and made again on demand. */
function spellAgain(piece: Piece, read: Reader, index: number): Spelling {
  if (recent.size > RECENT_PIECES) recent.clear();
  return (
    nth(
      getOrAdd(recent, piece, () => parse(piece, read)),
      index,
    ) as Block
  ).spelling();
}

function partsOf(piece: Piece, read: Reader): Part[] {
  if (piece.blocks?.read !== read) {
    piece.blocks = { read, parts: parse(piece, read).slice() };
    piece.blocks.parts.forEach((part, i) => {
      if (part.kind !== "mark") part.spelling = spellAgain.bind(null, piece, read, i);
    });
    recent.delete(piece);
  }
  return piece.blocks.parts;
}

const LONGEST_LABEL = 100;

/** `unreadStart` matches a first system block that the provider keeps out of the prefix. */
export function readPrompt(body: Body, layout: Layout, unreadStart?: RegExp): Prompt {
  const blocks: Block[] = [];
  const pieceOf: number[] = [];
  const markers: Marker[] = [];

  function readSection(section: Section): number {
    const source = layout[section];
    const members = source ? [body.member(...source.keys), body.member(source.lastKey ?? "")] : [];
    for (const member of members)
      for (let piece = member?.first ?? 0; source && member && piece < member.end; piece++) {
        for (const part of partsOf(nth(body.pieces, piece), source.read)) {
          if (part.kind === "mark") markers.push({ end: blocks.length, ttl: part.ttl });
          else if (
            piece > member.first ||
            part.role !== "system" ||
            !unreadStart?.test(part.text.slice(0, LONGEST_LABEL))
          ) {
            blocks.push(part);
            pieceOf.push(piece);
          }
        }
      }
    return blocks.length;
  }

  let toolsEnd = readSection("tools");
  let systemEnd = readSection("system");
  readSection("messages");
  // Tools and instructions may open the history instead.
  if (toolsEnd === systemEnd) while (blocks[toolsEnd]?.kind === "tool") toolsEnd++;
  while (/^(system|developer|tools)$/.test(blocks[systemEnd]?.role ?? "")) systemEnd++;
  // A session keeps these lists for every request, so they get no room to grow.
  return withoutHidden({
    body,
    layout,
    blocks: blocks.slice(),
    pieceOf: new Int32Array(pieceOf),
    toolsEnd,
    systemEnd,
    markers,
  });
}

/** Leaves out what is sent and no longer shown to the model. */
function withoutHidden(prompt: Prompt): Prompt {
  const { blocks, body, systemEnd } = prompt;
  if (!blocks.some(({ effect }) => effect)) return prompt;
  const lastUser = blocks.findLastIndex(({ role }) => role === "user");
  const compaction = body.has("context_management")
    ? blocks.findLastIndex(({ effect }) => effect === "compaction")
    : -1;
  const isShown = (i: number) =>
    i < systemEnd || (i >= compaction && (blocks[i]?.effect !== "passing" || i > lastUser));
  const shown = range(0, blocks.length).filter(isShown);
  return {
    ...prompt,
    blocks: shown.map((i) => nth(blocks, i)),
    pieceOf: prompt.pieceOf.filter((_, i) => isShown(i)),
    markers: prompt.markers.flatMap((marker) =>
      isShown(marker.end - 1) ? { ...marker, end: shown.indexOf(marker.end - 1) + 1 } : [],
    ),
  };
}

/** The prompt with blocks that the provider holds put in at the start of a section, or at `at` within it. */
export function withHeld(prompt: Prompt, section: Section, held: Block[], at = rangeOf(prompt, section)[0]): Prompt {
  const insert = <T>(items: T[], added: T[]) => items.slice(0, at).concat(added, items.slice(at));
  return {
    ...prompt,
    blocks: insert(prompt.blocks, held),
    pieceOf: new Int32Array(insert([...prompt.pieceOf], Array(held.length).fill(-1))),
    toolsEnd: prompt.toolsEnd + (section === "tools" ? held.length : 0),
    systemEnd: prompt.systemEnd + (section === "messages" ? 0 : held.length),
    markers: prompt.markers.map((marker) => (marker.end > at ? { ...marker, end: marker.end + held.length } : marker)),
  };
}

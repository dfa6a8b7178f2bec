import { InString } from "../../common/json/long-strings.ts";
import { CUT, MAX_DEPTH, stringEnd } from "../../common/json/scan.ts";
import { Chunk, perChunk } from "../../common/rope.ts";

/** Where a body stands between two chunks. */
export interface State {
  /** Inside a top-level value, or an element of a top-level list; and how deep in it. */
  inValue: boolean;
  depth: number;
  inList: boolean;
  afterColon: boolean;
  inString: boolean;
  /** The start of an escape that the last chunk ended in. */
  pending: string;
}

export const START: State = {
  inValue: false,
  depth: 0,
  inList: false,
  afterColon: false,
  inString: false,
  pending: "",
};

/** A chunk, cut wherever a value starts or ends. `to` is null where it nests too deep. */
export interface Cut {
  from: State;
  parts: Chunk[];
  to: State | null;
}

function openEscape(text: string): string {
  const last = text.lastIndexOf("\\");
  if (last < 0 || text.length - last > "\\u123".length) return "";
  let first = last;
  while (text[first - 1] === "\\") first--;
  return (last - first) % 2 === 0 && (text[last + 1] ?? "u") === "u" ? text.slice(last) : "";
}

/** False for a chunk that would end a string, or end in an escape. */
const insideOf = perChunk(({ text }) => stringEnd(text, -1) === CUT && !openEscape(text) && new InString(text));

/** Most chunks lie inside a string, and change nothing. */
export const asInString = (chunk: Chunk, state: State): Chunk | false =>
  state.inString && !state.pending && (chunk instanceof InString ? chunk : insideOf(chunk));

const lastCut = perChunk((): { cut?: Cut } => ({}));

export function cutAtValues(chunk: Chunk, from: State): Cut {
  const last = lastCut(chunk);
  if (!last.cut || !isSame(last.cut.from, from)) last.cut = scan(chunk.text, from);
  return last.cut;
}

const isSame = (a: State, b: State) =>
  a === b ||
  (a.inValue === b.inValue &&
    a.depth === b.depth &&
    a.inList === b.inList &&
    a.afterColon === b.afterColon &&
    a.inString === b.inString &&
    a.pending === b.pending);

/** It finds where values start and end, and leaves it to others to say whether they are valid. */
function scan(text: string, from: State): Cut {
  let { inValue, depth, inList, afterColon, inString } = from;
  const parts: Chunk[] = [];
  let start = 0;
  const cut = (end: number) => {
    parts.push(new Chunk(text.slice(start, end)));
    start = end;
    inValue = !inValue;
  };

  for (let at = from.pending === "\\" ? 1 : 0; at < text.length; ) {
    const mark = text[at] as string;
    if (inString) {
      at = stringEnd(text, at - 1);
      if (at === CUT) break;
      inString = false;
      if (inValue && !depth) cut(at);
    } else if (inValue) {
      if (!depth && (mark === "," || mark === "}" || mark === "]" || mark <= " ")) {
        cut(at);
        continue;
      }
      at++;
      if (mark === '"') inString = true;
      else if ((mark === "{" || mark === "[") && ++depth > MAX_DEPTH) return { from, parts, to: null };
      else if ((mark === "}" || mark === "]") && !--depth) cut(at);
    } else if (afterColon && mark === "[") {
      [inList, afterColon] = [true, false];
      at++;
    } else if ((afterColon || inList) && mark > " " && !",:]}".includes(mark)) {
      afterColon = false;
      cut(at);
    } else {
      inString = mark === '"';
      afterColon ||= mark === ":";
      inList &&= mark !== "]";
      at++;
    }
  }
  parts.push(new Chunk(text.slice(start)));
  const pending = inString ? openEscape(from.pending + text) : "";
  return { from, parts, to: { inValue, depth, inList, afterColon, inString, pending } };
}

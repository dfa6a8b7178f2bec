import { Chunk, LONGEST_FLAT, Rope, type SharedText } from "../rope.ts";
import { skeletonOf, unescaped } from "./long-strings.ts";
import { skipSpace, stringEnd } from "./scan.ts";

export class Node {
  length = 0;
  children: Node[] | undefined;
  /** A string's value, or the spelling of another scalar. */
  text: SharedText = "";
  /** For a string that is a rope: how each of its chunks is spelled. */
  spelling: Chunk[] | undefined;

  constructor(
    readonly type: "object" | "array" | "property" | "string" | "number" | "boolean" | "null",
    readonly offset: number,
    readonly parent: Node | undefined,
    /** The text that the offset is in. */
    readonly source: SharedText,
  ) {}

  /** A string's value, and otherwise empty. */
  get value(): string {
    return this.type === "string" ? String(this.text) : "";
  }
}

const TYPES: Record<string, Node["type"]> = {
  "{": "object",
  "[": "array",
  '"': "string",
  t: "boolean",
  f: "boolean",
  n: "null",
};
const SCALAR = /[\w.+-]+/y;

/**
 * Unlike JSON.parse, which still decides what is valid, the tree keeps offsets, the order of integer-like keys, and the
 * spelling of numbers. It reads no chunk of a long string that it has read before.
 */
export function parseStrict(source: SharedText): Node {
  const { text, gaps } = skeletonOf(source);
  JSON.parse(text);
  let at = 0;
  let passed = 0;
  /** The length of the gaps passed. */
  let shift = 0;

  function readString(node: Node): void {
    let from = at + 1;
    at = stringEnd(text, at);
    const spelling: Chunk[] = [];
    for (let gap = gaps[passed]; gap && gap.at < at; gap = gaps[++passed]) {
      spelling.push(new Chunk(text.slice(from, gap.at)));
      for (const chunk of gap.chunks) spelling.push(chunk);
      from = gap.at;
      shift += gap.length;
    }
    const rest = text.slice(from, at - 1);
    if (spelling.length) {
      node.spelling = spelling.concat(new Chunk(rest));
      const rope = new Rope(node.spelling.map(unescaped));
      node.text = rope.length > LONGEST_FLAT ? rope : String(rope);
    } else node.text = rest.includes("\\") ? JSON.parse(text.slice(from - 1, at)) : rest;
  }

  function read(parent: Node | undefined): Node {
    at = skipSpace(text, at);
    const type = parent?.type === "object" ? "property" : (TYPES[text[at] as string] ?? "number");
    const node = new Node(type, at + shift, parent, source);
    if (type === "string") readString(node);
    else if (type === "property") {
      const key = read(node);
      at = skipSpace(text, at) + 1;
      node.children = [key, read(node)];
    } else if (type === "object" || type === "array") {
      node.children = [];
      for (at = skipSpace(text, at + 1); text[at] !== "}" && text[at] !== "]"; at = skipSpace(text, at)) {
        if (text[at] === ",") at++;
        node.children.push(read(node));
      }
      at++;
    } else {
      SCALAR.lastIndex = at;
      node.text = SCALAR.exec(text)?.[0] ?? "";
      at = SCALAR.lastIndex;
    }
    node.length = at + shift - node.offset;
    return node;
  }
  return read(undefined);
}

import type { SyntaxNode } from "@lezer/common";
import type { SourceFile } from "./source-file.ts";

/** A place where code puts a value into fixed text, with the nearest words on either side. Those may be empty. */
export interface Insertion {
  offset: number;
  before: string;
  after: string;
}

export interface FixedText {
  insertions: Insertion[];
  /** Every line of the file's strings. */
  lines: Set<string>;
}

/** Fixed text as it is spelled, or the offset of a value. */
type Part = { raw: string; offset: number } | number;

/** What template libraries fill in: `{date}`, `{{ date }}`, `${date}` and `%s`. */
const PLACEHOLDER = /\$?\{\{? ?[\w.]+ ?\}\}?|%s/g;
const ESCAPE = /\\(?:u\{([\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2})|\r?\n|(.))/gis;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

export function fixedTextOf(file: SourceFile): FixedText {
  const found: FixedText = { insertions: [], lines: new Set() };
  if (file.isProse) add(found, [{ raw: file.text, offset: 0 }], (raw) => raw);
  else
    file.tree.iterate({
      enter({ node }) {
        const isWhole = isText(node, file) && !(node.parent && isJoin(node.parent, file));
        if (isWhole) add(found, partsOf(node, file), unescaped);
      },
    });
  return found;
}

/** A sum, or a list that is joined later. */
function isJoin(node: SyntaxNode, { text }: SourceFile): boolean {
  const operator = node.name === "BinaryExpression" && node.getChild("ArithOp");
  return operator ? text[operator.from] === "+" : ["ArrayExpression", "ParenthesizedExpression"].includes(node.name);
}

const isText = (node: SyntaxNode, file: SourceFile) =>
  node.name === "String" || node.name === "TemplateString" || isJoin(node, file);

function partsOf(node: SyntaxNode, file: SourceFile): Part[] {
  const fixed = (from: number, to: number) => ({ raw: file.text.slice(from, to), offset: from });
  if (!isText(node, file)) return [node.from];
  const parts: Part[] = [];
  if (isJoin(node, file)) {
    for (let child = node.firstChild; child; child = child.nextSibling) {
      if (child.name === ",") parts.push({ raw: "\n", offset: child.from });
      else if (!/^(\W|ArithOp|\w+Comment)$/.test(child.name)) parts.push(...partsOf(child, file));
    }
    return parts;
  }
  let from = node.from + 1;
  for (const value of node.getChildren("Interpolation")) {
    parts.push(fixed(from, value.from), value.from);
    from = value.to;
  }
  return [...parts, fixed(from, node.to - 1)];
}

const unescaped = (raw: string): string =>
  raw.replace(ESCAPE, (_, long, short, byte, letter = "") => {
    const code = long ?? short ?? byte;
    return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (CONTROLS[letter] ?? letter);
  });

function add({ insertions, lines }: FixedText, parts: Part[], textOf: (raw: string) => string): void {
  // There is a text before each value, and one after the last.
  const [texts, offsets]: [string[], number[]] = [[""], []];
  for (const part of parts.flatMap(withPlaceholders)) {
    if (typeof part === "number") {
      offsets.push(part);
      texts.push("");
    } else texts.push(texts.pop() + textOf(part.raw));
  }
  const worded = texts.map((text) =>
    text.split(/\r?\n/).flatMap((line) => (/\p{L}{2}/u.test(line) ? line.trim() : [])),
  );
  for (const line of worded.flat()) lines.add(line);
  for (const [i, offset] of offsets.entries()) {
    const [before = "", after = ""] = [worded[i]?.at(-1), worded[i + 1]?.[0]];
    if (before || after) insertions.push({ offset, before, after });
  }
}

function withPlaceholders(part: Part): Part[] {
  if (typeof part === "number") return [part];
  const parts: Part[] = [];
  let from = 0;
  for (const { index, 0: name } of part.raw.matchAll(PLACEHOLDER)) {
    if (part.raw.endsWith("\\u", index)) continue;
    parts.push({ raw: part.raw.slice(from, index), offset: part.offset + from }, part.offset + index);
    from = index + name.length;
  }
  return [...parts, { raw: part.raw.slice(from), offset: part.offset + from }];
}

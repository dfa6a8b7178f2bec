import type { SyntaxNode, Tree } from "@lezer/common";
import { parser } from "@lezer/javascript";
import { pathOf } from "../../ui/source/paths.ts";

export interface Position {
  line: number;
  column: number;
}

const MARKUP = /\.(html?|vue|svelte)$|^\s*</;
const PROSE = /\.(md|txt|prompt|ya?ml|hbs|mustache|j2|jinja)$/;

const NAMED_FUNCTIONS = ["FunctionDeclaration", "MethodDeclaration", "Property"];
const FUNCTION_VALUES = ["ArrowFunction", "FunctionExpression"];
const NAMES = ["VariableDefinition", "PropertyDefinition", "PrivatePropertyDefinition"];

/** A file's text, with its lines and its syntax. */
export class SourceFile {
  readonly path: string;
  #lineStarts?: number[];
  #tree?: Tree;

  constructor(
    readonly url: string,
    readonly text: string,
  ) {
    this.path = pathOf(url);
  }

  /** A template that is all text, and no code. */
  get isProse(): boolean {
    return PROSE.test(this.path) && !/^(export|module\.exports)\b/.test(this.text);
  }

  /** The parser goes on past what it does not know. */
  get tree(): Tree {
    const dialect = /\.[cm]?ts$/.test(this.path) ? "ts" : "ts jsx";
    const isMarkup = MARKUP.test(this.path) || MARKUP.test(this.text.slice(0, 100));
    this.#tree ??= parser.configure({ dialect }).parse(isMarkup ? scriptsAlone(this.text) : this.text);
    return this.#tree;
  }

  /** Undefined if the file has no such place. */
  offsetOf({ line, column }: Position): number | undefined {
    const [start, next = this.text.length] = this.#lines().slice(line, line + 2);
    return start !== undefined && line >= 0 && column >= 0 && start + column < next ? start + column : undefined;
  }

  positionOf(offset: number): Position {
    const line = this.#lines().findLastIndex((start) => start <= offset);
    return { line, column: offset - (this.#lines()[line] ?? 0) };
  }

  /** The nearest function with a name around a place. A minifier has renamed or inlined the one on the stack. */
  functionAt(position: Position): string {
    const offset = this.isProse ? undefined : this.offsetOf(position);
    if (offset === undefined) return "";
    for (let node: SyntaxNode | null = this.tree.resolveInner(offset, 1); node; node = node.parent) {
      const name = nameOfFunction(node);
      if (name) return this.text.slice(name.from, name.to);
    }
    return "";
  }

  #lines(): number[] {
    this.#lineStarts ??= [
      0,
      ...Array.from(this.text.matchAll(/\r\n?|[\n\u2028\u2029]/g), (m) => m.index + m[0].length),
    ];
    return this.#lineStarts;
  }
}

function nameOfFunction(node: SyntaxNode): SyntaxNode | undefined {
  const ownName = NAMES.flatMap((name) => node.getChild(name) ?? [])[0];
  if (NAMED_FUNCTIONS.includes(node.name)) return node.getChild("ParamList") ? ownName : undefined;
  if (!FUNCTION_VALUES.includes(node.name)) return undefined;
  // As in `const send = useCallback(() => …)`.
  const call = node.parent?.name === "ArgList" ? node.parent.parent : null;
  const value = call?.firstChild?.name === "VariableName" ? call : node;
  const holder = value.prevSibling?.name.match(/^(Equals|:)$/) ? value.prevSibling.prevSibling : null;
  const name = holder?.name === "TypeAnnotation" ? holder.prevSibling : holder;
  return ownName ?? (name && [...NAMES, "MemberExpression", "VariableName"].includes(name.name) ? name : undefined);
}

/** The text with spaces in place of all that stands outside its script elements. */
function scriptsAlone(markup: string): string {
  let kept = "";
  for (const { index, 1: tag = "", 2: code } of markup.matchAll(/(<script\b[^<>]*>)(.*?)(?:<\/script>|$)/gis))
    kept = `${kept.padEnd(index + tag.length)}${code}\n`;
  return kept;
}

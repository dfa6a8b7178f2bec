import { findNodeAtLocation, type Node, type ParseError, parseTree } from "jsonc-parser";

export type { Node };

/** Unlike JSON.parse, the tree keeps offsets, the order of integer-like keys, and the spelling of numbers. */
export function parseStrict(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true });
  if (!tree || errors.length) throw new SyntaxError("Invalid JSON");
  return Object.assign(tree, { source: text });
}

/** The text that a node's offsets index. */
export const sourceOf = (node: Node): string =>
  node.parent ? sourceOf(node.parent) : (node as Node & { source: string }).source;

/** The value under a path of keys, unless it is null. */
export function child(node: Node | undefined, ...path: string[]): Node | undefined {
  const found = node && findNodeAtLocation(node, path);
  return found?.type === "null" ? undefined : found;
}

export function stringAt(node: Node | undefined, ...path: string[]): string | undefined {
  const found = child(node, ...path);
  return found?.type === "string" ? found.value : undefined;
}

/** A list's elements, or the one value that stands in for a list. */
export const elements = (node: Node | undefined): Node[] =>
  !node ? [] : node.type === "array" ? (node.children ?? []) : [node];

export const properties = (node: Node): [key: Node, value: Node][] =>
  node.type === "object" ? (node.children ?? []).map((property) => property.children as [Node, Node]) : [];

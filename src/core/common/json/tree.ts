import { nth } from "../lists.ts";
import type { Node } from "./parse.ts";
import { spelledAt } from "./scan.ts";

export type { Node };

/** A node as it is spelled. */
export const spellingOf = ({ source, offset, length }: Node): string => source.slice(offset, offset + length);

/** Where a character of a node's text is spelled in the source. */
export function offsetIn(node: Node, index: number): number {
  const { type, offset, spelling, text } = node;
  if (type !== "string") return offset + index;
  if (!spelling || typeof text === "string") return offset + 1 + spelledAt(spellingOf(node).slice(1), index);
  let [rest, at, i] = [index, offset + 1, 0];
  for (; rest > nth(text.chunks, i).text.length; i++) {
    rest -= nth(text.chunks, i).text.length;
    at += nth(spelling, i).text.length;
  }
  return at + spelledAt(nth(spelling, i).text, rest);
}

/** The keys and indexes that lead to a node. */
export function pathOf(node: Node): (string | number)[] {
  const { parent } = node;
  if (!parent) return [];
  const path = pathOf(parent);
  if (parent.type !== "object")
    path.push(parent.type === "property" ? (parent.children?.[0]?.value ?? "") : (parent.children?.indexOf(node) ?? 0));
  return path;
}

/** The value under a path of keys, unless it is null. */
export function child(node: Node | undefined, key: string, inner?: string): Node | undefined {
  if (node?.type !== "object") return undefined;
  for (const { children } of node.children ?? []) {
    const value = children?.[0]?.text === key ? children[1] : undefined;
    if (value) return inner ? child(value, inner) : value.type === "null" ? undefined : value;
  }
  return undefined;
}

export function stringAt(node: Node | undefined, key: string): string | undefined {
  const found = child(node, key);
  return found?.type === "string" ? found.value : undefined;
}

export const isTrue = (node: Node | undefined): boolean => node?.type === "boolean" && node.text === "true";
export const isFalse = (node: Node): boolean => node.type === "boolean" && node.text === "false";

/** A list's elements, or the one value that stands in for a list. */
export const elements = (node: Node | undefined): Node[] =>
  !node ? [] : node.type === "array" ? (node.children ?? []) : [node];

export const properties = (node: Node): [key: Node, value: Node][] =>
  node.type === "object" ? (node.children ?? []).map((property) => property.children as [Node, Node]) : [];

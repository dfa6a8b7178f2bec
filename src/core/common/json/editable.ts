import type { SharedText } from "../rope.ts";
import { parseStrict } from "./parse.ts";
import type { Node } from "./tree.ts";
import { properties, spellingOf } from "./tree.ts";

/** JSON that can be changed and written again with its keys in order and its numbers as they were spelled. */
export type Json = string | Spelled | Json[] | Fields;
export type Fields = Map<string, Json>;

/** JSON text that is written as it is. */
export interface Spelled {
  json: string;
}

/** `texts` gives some strings another value. */
export function jsonOf(node: Node, texts?: Map<Node, string>): Json {
  if (node.type === "string") return texts?.get(node) ?? node.value;
  if (node.type === "array") return (node.children ?? []).map((item) => jsonOf(item, texts));
  if (node.type === "object") return new Map(properties(node).map(([key, value]) => [key.value, jsonOf(value, texts)]));
  return { json: spellingOf(node) };
}

/** Fields that are undefined are left out. */
export const fieldsOf = (values: Record<string, Json | undefined>): Fields =>
  new Map(Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])));

/** With `margin`, each value has a line of its own. */
export function spell(value: Json, margin?: string): string {
  if (typeof value === "string") return JSON.stringify(value);
  if ("json" in value) return value.json;
  const inner = margin === undefined ? undefined : `${margin}  `;
  const [open, close, items] = Array.isArray(value)
    ? ["[", "]", value.map((item) => spell(item, inner))]
    : ["{", "}", [...value].map(([key, item]) => `${spell(key)}:${inner ? " " : ""}${spell(item, inner)}`)];
  return inner && items.length
    ? `${open}\n${inner}${items.join(`,\n${inner}`)}\n${margin}${close}`
    : open + items.join() + close;
}

export const parseJson = (text: SharedText): Json => jsonOf(parseStrict(text));

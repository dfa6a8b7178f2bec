import { fingerprint } from "../../common/hash.ts";
import { child, isFalse, type Node, properties, stringAt } from "../../common/json/tree.ts";
import { measure } from "../../common/measure.ts";
import type { SharedText } from "../../common/rope.ts";
import { joined } from "../../common/rope.ts";
import type { BlockView } from "../../contract/views.ts";

/** The smallest part of a block that the model reads, and where it is spelled. */
export interface Leaf {
  type: "value" | "label" | "id" | "media" | "signature";
  text: SharedText;
  node: Node;
  offset: number;
  /** Where its text starts in that of the block. */
  start: number;
}

/** A block's content in one spelling, whatever the spacing, escapes and envelope key order of its JSON. */
export interface Content {
  leaves: Leaf[];
  text: SharedText;
  marker: Node | undefined;
}

/** The model reads these as JSON text, so their key order and number spelling count. */
const VERBATIM =
  /^(input_schema|parameters|parameters_json_schema|input_examples|input|args|arguments|response|result|json|schema)$/;
export const MARKER = /^(cache_control|prompt_cache_breakpoint)$/;
const UNREAD = /^(role|annotations|logprobs|index|provider_metadata|call_provider_metadata|state)$/;
const UNLABELLED = /^(text|content|function|tool_spec)$/;
const TEXT_TYPE = /^((input|output|summary|reasoning)_)?text$|^function$/;
const ID = /^(id|call_id|tool_use_id|tool_call_id)$/;
const MEDIA = /^(data|bytes|url|image_url|document_url|file_url|file_data|file_uri|file_id|uri|images?)$/;
const SIGNATURE = /^(signature|thought_signature|encrypted_content|encrypted_index|redacted_content)$/;
const LEADING = ["type", "name", "description"];

const snakeCase = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const rank = (key: string) =>
  LEADING.includes(key) ? String(LEADING.indexOf(key)) : UNLABELLED.test(key) ? `~${key}` : key;
const saysNothing = (node: Node) =>
  node.type === "null" || isFalse(node) || (node.type === "array" && !node.children?.length);

/** `field` is the key that the node stands under; `unread` matches further top-level keys to leave out. */
export function contentOf(root: Node, field = "", unread?: RegExp): Content {
  const leaves: Leaf[] = [];
  const texts: SharedText[] = [];
  let length = 0;
  let marker: Node | undefined;

  function write(text: SharedText): void {
    texts.push(text);
    length += text.length;
  }

  function emit(type: Leaf["type"], text: SharedText, node: Node, shown = text, offset = node.offset): void {
    leaves.push({ type, text, node, offset, start: length });
    write(shown);
  }

  function emitQuoted(node: Node, after = ""): void {
    write('"');
    emit("value", node.text, node);
    write(`"${after}`);
  }

  function newLine(indent = ""): void {
    if (length) write(`\n${indent}`);
  }

  function envelope(node: Node, key: string, label: Node | undefined): void {
    const verbatim = node.children && VERBATIM.test(key);
    if (label && (verbatim || node.type !== "object")) {
      newLine();
      emit("label", key, node, `${key}: `, label.offset);
    }
    if (verbatim) json(node, "");
    else if (node.type === "array") for (const item of node.children ?? []) envelope(item, key, undefined);
    else if (node.type === "object") fields(node);
    else {
      if (!label) newLine();
      scalar(node, key);
    }
  }

  function fields(node: Node): void {
    const sorted = properties(node)
      .map(([label, value]) => ({ key: snakeCase(label.value), label, value }))
      .sort((a, b) => (rank(a.key) < rank(b.key) ? -1 : 1));
    for (const { key, label, value } of sorted) {
      if (saysNothing(value) || UNREAD.test(key) || (node === root && unread?.test(key))) continue;
      if (MARKER.test(key)) marker = value;
      else if (key !== "type" || !TEXT_TYPE.test(value.value))
        envelope(value, key, UNLABELLED.test(key) ? undefined : label);
    }
  }

  function scalar(node: Node, key: string): void {
    const text = node.text;
    const holder = node.parent?.parent;
    const type = stringAt(holder, "type") ?? "";
    if (SIGNATURE.test(key) || (key === "data" && /redacted|encrypted/.test(type)))
      emit("signature", text, node, digest("signature", text));
    else if (MEDIA.test(key) && type !== "text" && !child(holder, "title")) {
      emit(
        "media",
        text,
        node,
        /^(https?|gs|s3):/.test(text.slice(0, "https:".length)) || text.length < 100 ? text : digest("data", text),
      );
    } else emit(ID.test(key) ? "id" : "value", text, node);
  }

  function json(node: Node, indent: string): void {
    if (!node.children) {
      if (node.type === "string") emitQuoted(node);
      else emit("value", node.text, node);
      return;
    }
    const [open, close] = node.type === "array" ? (["[", "]"] as const) : (["{", "}"] as const);
    emit("label", open, node);
    for (const item of node.children) {
      newLine(`${indent}  `);
      const [key, value = item] = item.type === "property" ? (item.children ?? []) : [];
      if (key) emitQuoted(key, ": ");
      json(value, `${indent}  `);
    }
    if (node.children.length) newLine(indent);
    emit("label", close, node, close, node.offset + node.length - 1);
  }

  envelope(root, field, undefined);
  return { leaves, text: joined(texts), marker };
}

/** Whether a leaf is running text, which can lose a sentence and leave the request valid. */
export function isProse({ type, node }: Leaf, kind: BlockView["kind"]): boolean {
  const [key, value] = node.parent?.type === "property" ? (node.parent.children ?? []) : [];
  if (type !== "value" || node.type !== "string" || key === node) return false;
  if (kind === "tool") return value === node && key?.value === "description";
  return kind === "result"
    ? !/^(type|name|status)$/.test(key?.value ?? "")
    : !key || /^(text|content|message)$/.test(key.value);
}

/** Stands in for data that no person reads and no report may hold. */
const digest = (what: string, text: SharedText) =>
  `[${what}, ${text.length} bytes, ${fingerprint(String(measure(text).id), 8)}]`;

import { child, elements, isFalse, isTrue, type Node, properties, stringAt } from "../../common/json/tree.ts";
import { flatMap } from "../../common/lists.ts";
import { type Block, blockOf, markOf, type Part } from "./block.ts";

/** Providers spell messages in many ways that never contradict one another, so one set of readers serves them all. */
export type Reader = (node: Node) => Part[];

/** By a part's `type`, or by its keys where it has none. The first match counts. */
const KINDS: [RegExp, Block["kind"]][] = [
  [/thinking|reasoning|thought\b/i, "reasoning"],
  [/result\b|_output\b|function_?response/i, "result"],
  [/tool_?use|call\b|^tool-/i, "call"],
  [/image|document|file|inline_?data|audio|video/i, "media"],
  [/text/, "text"],
];

/** In the order that they are read. A field with no kind holds parts of any. */
const MESSAGE_FIELDS: [field: string, kind?: Block["kind"]][] = [
  ["name", "other"],
  ["reasoning_content", "reasoning"],
  ["reasoning", "reasoning"],
  ["reasoning_details", "reasoning"],
  ["thinking", "reasoning"],
  ["parts"],
  ["content"],
  ["images", "media"],
  ["tool_calls", "call"],
  ["toolCalls", "call"],
  ["function_call", "call"],
];

export function readPart(node: Node, role: string, unread?: RegExp): Part[] {
  if (child(node, "cachePoint")) return markOf(child(node, "cachePoint"));
  const keys = () =>
    flatMap(properties(node), ([key, value]) => (value.type === "null" || isFalse(value) ? [] : key.value));
  const signs = node.type === "string" ? "text" : (stringAt(node, "type") ?? keys().join(" "));
  return blockOf(node, KINDS.find(([pattern]) => pattern.test(signs))?.[1] ?? "other", role, "", unread);
}

export function readMessage(node: Node, fallbackRole = "user"): Part[] {
  if (node.type !== "object") return readPart(node, fallbackRole);
  const stated = stringAt(node, "role") ?? fallbackRole;
  const role = stated === "model" ? "assistant" : stated;
  if (role === "tool" || role === "function") return blockOf(node, "result", "tool");

  if (stringAt(node, "clear_at") === "next_user_message")
    return elements(child(node, "content"))
      .flatMap((part) => readPart(part, role))
      .map((part) => (part.kind === "mark" ? part : { ...part, effect: "passing" }));
  // An app that sends parts may send their text once more as content.
  const fields = properties(node)
    .map(([key]) => key.value)
    .filter((key) => key !== "content" || !child(node, "parts"));
  const parts = flatMap(
    MESSAGE_FIELDS.filter(([field]) => fields.includes(field)),
    ([field, kind]) =>
      flatMap(elements(child(node, field)), (item) => (kind ? blockOf(item, kind, role, field) : readPart(item, role))),
  );
  return parts.concat(markOf(child(node, "cache_control")));
}

export const readSystem: Reader = (node) =>
  flatMap(elements(child(node, "parts") ?? node), (part) => readPart(part, "system"));

export const readTool: Reader = (node) => {
  // A deferred tool stands outside the prefix until the history refers to it.
  if (isTrue(child(node, "defer_loading"))) return [];
  if (child(node, "cachePoint")) return markOf(child(node, "cachePoint"));
  const declarations = child(node, "functionDeclarations") ?? child(node, "function_declarations");
  return flatMap(elements(declarations ?? node), (tool) => blockOf(tool, "tool", "tools"));
};

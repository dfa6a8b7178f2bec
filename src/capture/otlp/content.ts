import { tryParse } from "../../core/common/json/scan.ts";
import { InputError } from "../input-error.ts";
import { type Attributes, attributesOf, firstOf, type Item, numbered, plainValue } from "./wire.ts";

export interface Message {
  role: string;
  parts: Attributes[];
}

/** What a trace says of a call's text. */
export interface Content {
  system: Attributes[];
  tools: unknown[];
  messages: Message[];
  answer: Attributes[];
  /** Further messages may follow in other events. */
  inPieces?: boolean;
}

const ROLES: Record<string, string> = { model: "assistant", ai: "assistant", human: "user", function: "tool" };

/** The content in a span's or an event's attributes. */
export function contentOf(attributes: Attributes): Content {
  const list = (...names: string[]) => listOf(firstOf(attributes, ...names));
  const system = attributes["gen_ai.system_instructions"];
  // Some instrumentations write the instructions as they are, where the conventions ask for a list of parts.
  const isPlain = typeof system === "string" && !/^\s*\[\s*[{\]]/.test(system);
  const flat = (prefix: string) =>
    numbered(attributes, prefix).map((fields) => ({ ...fields, tool_calls: numbered(fields, "tool_calls") }));
  const answers = [...list("gen_ai.output.messages"), ...flat("gen_ai.completion")].map(messageOf);
  return {
    system: partsOf(isPlain ? system : listOf(system)),
    tools: [
      ...list("gen_ai.tool.definitions", "ai.prompt.tools").map((tool) =>
        typeof tool === "string" ? JSON.parse(tool) : tool,
      ),
      ...numbered(attributes, "llm.request.functions"),
    ].map((tool) => withoutMarks(tool)),
    messages: [...list("gen_ai.input.messages", "ai.prompt.messages"), ...flat("gen_ai.prompt")]
      .map(messageOf)
      .flatMap(itemsIn),
    answer: answers[0]?.parts ?? partsOf(attributes["ai.response.text"]),
  };
}

/** The content of a log record or a span's event. Up to version 1.36 of the conventions, each message is one. */
export function contentOfEvent({ name, eventName, attributes: list, body }: Item): Content {
  const attributes = attributesOf(list);
  const content = contentOf(attributes);
  const kind = /^gen_ai\.(?:(\w+)\.message|choice)$/.exec(String(eventName || attributes["event.name"] || name));
  if (!kind) return content;
  const said = plainValue(body) ?? attributes["gen_ai.event.content"] ?? attributes;
  const fields = (typeof said === "string" ? (tryParse(said) ?? { content: said }) : said) as Attributes;
  if (kind[1]) return { ...content, messages: [messageOf({ role: kind[1], ...fields })], inPieces: true };
  return fields.index ? content : { ...content, answer: messageOf(fields.message ?? {}).parts };
}

/** Span attributes cannot nest in every SDK, so a list may come as JSON text. */
function listOf(value: unknown): unknown[] {
  const list = typeof value === "string" ? tryParse(value) : (value ?? []);
  if (Array.isArray(list)) return list;
  throw new InputError("its messages are cut short or not JSON (raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT)");
}

function messageOf(message: unknown): Message {
  const { role = "user", parts, content, tool_calls: calls, id, tool_call_id = id } = message as Attributes;
  const speaker = ROLES[String(role)] ?? String(role);
  const said =
    speaker === "tool" && tool_call_id && content
      ? [{ type: "tool_result", id: tool_call_id, content }]
      : partsOf(parts ?? content);
  const called = Array.isArray(calls) ? calls.map((call) => ({ ...call, type: "tool_call" })) : [];
  return { role: speaker, parts: [...said, ...called] };
}

/** Traceloop writes all the items of a Responses request as the JSON text of one message. */
function itemsIn(message: Message, _index: number, all: Message[]): Message[] {
  const text = all.length <= 2 && message.role === "user" && message.parts[0]?.text;
  const items = typeof text === "string" && text.startsWith("[{") ? tryParse(text) : undefined;
  if (
    !Array.isArray(items) ||
    !items.some((item) => item?.role === "user") ||
    !items.every((item) => item?.role ?? item?.type)
  )
    return [message];
  return items.map((item) =>
    item.role ? messageOf(item) : { role: /output$/.test(item.type) ? "tool" : "assistant", parts: [item] },
  );
}

function partsOf(parts: unknown): Attributes[] {
  return [parts ?? []].flat().map((part) => (typeof part === "string" ? { type: "text", text: part } : partOf(part)));
}

/** In the words that providers use, by which the analysis knows text, results and media. */
function partOf(part: unknown): Attributes {
  const { type, content, modality = "file", response, ...rest } = withoutMarks(part);
  if (type === "text" || type === "reasoning") return { type, text: content ?? rest.text };
  if (type === "tool_call_response") return { type: "tool_result", id: rest.id, content: response ?? rest.result };
  if (type === "blob" || type === "uri") return { type: modality, ...rest, data: content };
  return { type, ...rest, content, response };
}

/** A trace keeps some breakpoints at best, and some would mislead more than none. */
function withoutMarks(value: unknown): Attributes {
  const { cache_control: _mark, providerOptions: _options, ...rest } = value as Attributes;
  return rest;
}

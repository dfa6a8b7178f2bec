import { flatMap, sum } from "../../common/lists.ts";
import type { Headers } from "../../contract/exchange.ts";
import { readMessage, readSystem, readTool } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import { callText, type Format, type ReplyReader } from "./format.ts";
import { type GatewayWire, gatewayFacts, type VercelMetadata } from "./gateways.ts";
import { exclusiveCounts, inclusiveCounts, orZero, type Sent } from "./usage.ts";

export const openaiChat: Format = {
  api: "openai-chat",
  path: /\/deployments\/([^/]+)\/chat\/completions$|\/chat\/completions$/,
  recognises: ({ body }) => /^(system|developer|user|assistant|tool)$/.test(String(body.firstOf("messages").role)),
  layout: {
    tools: { keys: ["tools", "functions"], read: readTool },
    system: { keys: ["system"], read: readSystem },
    messages: { keys: ["messages"], read: readMessage },
  },
};

interface Usage extends NonNullable<GatewayWire["usage"]> {
  prompt_tokens?: Sent;
  /** A gateway may pass Claude's usage on as it is. */
  input_tokens?: Sent;
  output_tokens?: Sent;
  completion_tokens?: Sent;
  total_tokens?: Sent;
  completion_tokens_details?: { reasoning_tokens?: Sent };
  prompt_tokens_details?: {
    cached_tokens?: Sent;
    cache_write_tokens?: Sent;
    /** Qwen. */
    cache_creation_input_tokens?: Sent;
  };
  /** Kimi. */
  cached_tokens?: Sent;
  /** DeepSeek. */
  prompt_cache_hit_tokens?: Sent;
  /** Mistral. */
  num_cached_tokens?: Sent;
  /** LiteLLM and other gateways in front of Claude. */
  cache_read_input_tokens?: Sent;
  cache_creation_input_tokens?: Sent;
}

interface Message {
  content?: string | { text?: string }[];
  reasoning_content?: string;
  reasoning?: string;
  tool_calls?: { function?: { name?: string; arguments?: string } }[];
  provider_metadata?: VercelMetadata;
}

interface Wire extends GatewayWire {
  id?: string;
  model?: string;
  service_tier?: string;
  choices?: {
    index?: number;
    text?: string;
    message?: Message;
    delta?: Message;
    finish_reason?: string;
    usage?: Usage;
  }[];
  usage?: Usage;
  x_groq?: { usage?: Usage };
  /** llama.cpp. */
  timings?: { cache_n?: Sent; prompt_n?: Sent; predicted_n?: Sent };
}

export const readChatReply: ReplyReader = (events, headers) => {
  const wire = objectsOf<Wire>(events);
  if (!wire.some(({ choices }) => Array.isArray(choices))) return null;
  const choices = flatMap(wire, (chunk) => chunk.choices ?? []).filter(({ index }) => !index);
  const messages = flatMap(choices, ({ message, delta }) => message ?? delta ?? []);
  // Some servers repeat running totals, so only the last counts.
  const usage = wire.map((chunk) => chunk.usage ?? chunk.x_groq?.usage ?? chunk.choices?.[0]?.usage).findLast(Boolean);
  const timings = wire.findLast((chunk) => chunk.timings)?.timings;
  const counts = usage ? chatCounts(usage, headers) : null;
  const timed = exclusiveCounts({ input: timings?.prompt_n, read: timings?.cache_n, output: timings?.predicted_n });
  const last = wire.findLast(({ model }) => model);
  return {
    id: last?.id,
    model: last?.model,
    serviceTier: last?.service_tier,
    engine: timed ? "llama.cpp" : undefined,
    answer: [...messages.map(textOf), ...choices.map(({ text }) => text ?? "")].join(""),
    thoughtLength: timed ? sum(messages, (message) => thoughtOf(message).length) : undefined,
    finished: choices.some((choice) => choice.finish_reason || choice.message),
    usage: counts?.cacheReported ? counts : (timed ?? counts),
    ...gatewayFacts(wire, headers, messages.findLast((message) => message.provider_metadata)?.provider_metadata),
  };
};

const thoughtOf = ({ reasoning_content: thought, reasoning }: Message) => thought ?? reasoning ?? "";

function textOf(message: Message): string {
  const { content, tool_calls: calls } = message;
  const said = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
  const called = (calls ?? []).map(({ function: call }) => callText(call?.name) + (call?.arguments ?? ""));
  return thoughtOf(message) + said + called.join("");
}

export function chatCounts(usage: Usage, headers: Headers) {
  const details = usage.prompt_tokens_details;
  const completion = orZero(usage.completion_tokens);
  const reasoning = orZero(usage.completion_tokens_details?.reasoning_tokens);
  // xAI counts reasoning apart from the completion, which only the total shows.
  const apart = usage.total_tokens === orZero(usage.prompt_tokens) + completion + reasoning;
  const reads = [
    details?.cached_tokens,
    usage.cached_tokens,
    usage.prompt_cache_hit_tokens,
    usage.num_cached_tokens,
    usage.cache_read_input_tokens,
  ];
  const counts = {
    input: usage.prompt_tokens ?? usage.input_tokens,
    output: apart ? completion + reasoning : (usage.completion_tokens ?? usage.output_tokens),
    read: reads.find(Boolean) ?? reads.find((read) => read != null),
    write: details?.cache_write_tokens ?? details?.cache_creation_input_tokens ?? usage.cache_creation_input_tokens,
    longWrite: Number.parseInt(headers["msh-usage-cache-write-tokens-1h"] ?? "", 10),
  };
  // Translated from Claude's format, the input may still leave out the write, or both counts. Then it is too small to hold them.
  const [input, read, write] = [counts.input, counts.read, counts.write].map(orZero) as [number, number, number];
  const isTranslated = usage.cache_read_input_tokens != null || usage.cache_creation_input_tokens != null;
  if (!isTranslated || (usage.prompt_tokens != null && input >= read + write)) return inclusiveCounts(counts);
  return exclusiveCounts({
    ...counts,
    input: usage.prompt_tokens != null && input >= read ? input - read : counts.input,
  });
}

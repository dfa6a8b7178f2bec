import { UNKNOWN_ORIGIN } from "../endpoints.ts";
import { timeOf } from "../logs/time.ts";
import { type Attributes, firstOf, type Item } from "./wire.ts";

/** What a span says of a call, apart from its text. */
export interface Span {
  index: number;
  traceId: string | undefined;
  startedAt: number;
  totalMs: number | undefined;
  firstTokenMs: number | undefined;
  origin: string;
  api: "anthropic-messages" | "openai-chat" | "openai-responses" | "gemini-generate";
  model: string | undefined;
  answerModel: string | undefined;
  answerId: string | undefined;
  previousId: string | undefined;
  effort: string | undefined;
  /** `input` counts what was read and written too. */
  usage: { input?: number; output?: number; read?: number; write?: number };
  error: { status: number; message: string } | undefined;
}

const INFERENCE = /^(chat|generate_content|text_completion|completion)$|^ai\.\w+\.do(Generate|Stream)$/;

/** Agent and workflow spans repeat the messages and the usage of the calls within them. */
export function isInference(attributes: Attributes): boolean {
  const operation = firstOf(attributes, "ai.operationId", "gen_ai.operation.name", "llm.request.type");
  return operation === undefined ? "gen_ai.request.model" in attributes : INFERENCE.test(String(operation));
}

const HOSTS: [provider: RegExp, host: string][] = [
  [/^anthropic/, "api.anthropic.com"],
  [/^openai/, "api.openai.com"],
  [/vertex/, "aiplatform.googleapis.com"],
  [/gemini|^google|^gcp\.gen_ai/, "generativelanguage.googleapis.com"],
  [/^deepseek/, "api.deepseek.com"],
  [/^x_?ai/, "api.x.ai"],
  [/^groq/, "api.groq.com"],
  [/^mistral/, "api.mistral.ai"],
];

export function spanOf(item: Item, attributes: Attributes, index: number): Span {
  const text = (...names: string[]) => firstOf(attributes, ...names)?.toString();
  const number = (...names: string[]) => (text(...names) === undefined ? undefined : Number(text(...names)));
  const tokens = (names: string[], ...others: string[]) =>
    number(...names.map((name) => `gen_ai.usage.${name}`), ...others);
  const provider = text("gen_ai.provider.name", "gen_ai.system")?.toLowerCase() ?? "";
  const host = text("server.address") ?? HOSTS.find(([pattern]) => pattern.test(provider))?.[1];
  const origin = `https://${host}:${number("server.port") ?? 443}`;
  const startedAt = timeOf(item.startTimeUnixNano);
  const [model, answerId] = [text("gen_ai.request.model"), text("gen_ai.response.id")];
  const failure = text("error.type") ?? (/^2$|ERROR/.test(String(item.status?.code)) ? "error" : undefined);
  const message = item.status?.message || failure;
  return {
    index,
    traceId: item.traceId,
    startedAt,
    totalMs: Number(item.endTimeUnixNano) ? timeOf(item.endTimeUnixNano) - startedAt : undefined,
    firstTokenMs: (number("gen_ai.response.time_to_first_chunk") ?? 0) * 1000 || number("ai.response.msToFirstChunk"),
    origin: host && URL.canParse(origin) ? new URL(origin).origin : UNKNOWN_ORIGIN,
    api: apiOf(provider, model ?? "", `${text("openai.api.type")} ${answerId}`),
    model,
    answerModel: text("gen_ai.response.model"),
    answerId,
    previousId: text("gen_ai.request.previous_response.id"),
    effort: text("gen_ai.request.reasoning.level"),
    usage: {
      input: tokens(["input_tokens", "prompt_tokens"]),
      output: tokens(["output_tokens", "completion_tokens"]),
      read: tokens(
        ["cache_read.input_tokens", "cache_read_input_tokens", "input_tokens.cached"],
        "ai.usage.cachedInputTokens",
      ),
      write: tokens(
        ["cache_write.input_tokens", "cache_creation.input_tokens", "cache_creation_input_tokens"],
        "ai.usage.inputTokenDetails.cacheWriteTokens",
      ),
    },
    // The SDKs start an error's message with its status.
    error: message && failure ? { status: statusIn(failure) || statusIn(message), message } : undefined,
  };
}

const statusIn = (text: string): number => Number(/^(?:Error code: )?([45]\d\d)\b/.exec(text)?.[1] ?? 0);

function apiOf(provider: string, model: string, signs: string): Span["api"] {
  if (/^anthropic/.test(provider) || (/bedrock|aws|vertex/.test(provider) && /claude/.test(model)))
    return "anthropic-messages";
  if (/gemini|google|gcp|vertex/.test(provider)) return "gemini-generate";
  return provider.endsWith(".responses") || /^responses| resp_/.test(signs) ? "openai-responses" : "openai-chat";
}

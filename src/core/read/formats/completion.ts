import { readMessage } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import type { Format, ReplyReader } from "./format.ts";
import type { Sent } from "./usage.ts";
import { exclusiveCounts } from "./usage.ts";

const PROMPT_KEYS = ["prompt", "inputText", "input_prefix"];
/** What tells a prompt for a language model from one for an image. */
const LENGTH_KEYS = [
  "max_tokens",
  "max_new_tokens",
  "n_predict",
  "max_gen_len",
  "max_tokens_to_sample",
  "max_context_length",
  "textGenerationConfig",
];
const PATH = /\/deployments\/([^/]+)\/completions$|\/(?:v\d|beta|fim|openai)\/completions$|\/(?:completion|infill)$/;

/** One raw text: legacy and fill-in-the-middle completions, local servers, and Bedrock's older invoke bodies. */
export const textCompletion: Format = {
  api: "text-completion",
  path: PATH,
  isFinal: true,
  recognises: ({ path, body }) =>
    PROMPT_KEYS.some((key) => body.holdsText(key)) && (PATH.test(path) || body.has(...LENGTH_KEYS)),
  layout: { messages: { keys: PROMPT_KEYS, read: readMessage } },
};

interface Wire {
  model?: string;
  /** llama.cpp. */
  content?: string;
  stop?: boolean;
  timings?: { cache_n?: Sent; prompt_n?: Sent; predicted_n?: Sent };
  /** Bedrock: Claude 2, Llama, Mistral, Titan and Cohere. KoboldCpp answers as Titan does. */
  completion?: string;
  generation?: string;
  outputText?: string;
  outputs?: { text?: string }[];
  generations?: { text?: string }[];
  results?: { text?: string; outputText?: string; tokenCount?: Sent }[];
  prompt_token_count?: Sent;
  generation_token_count?: Sent;
  inputTextTokenCount?: Sent;
  "amazon-bedrock-invocationMetrics"?: { inputTokenCount?: Sent; outputTokenCount?: Sent };
}

const textOf = (event: Wire): string | undefined =>
  (typeof event.stop === "boolean" ? event.content : undefined) ??
  event.completion ??
  event.generation ??
  event.outputText ??
  event.results?.[0]?.outputText ??
  (event.outputs ?? event.generations ?? event.results)?.[0]?.text;

/** Answers with `choices` are read as Chat's. */
export const readCompletionReply: ReplyReader = (events, headers) => {
  const wire = objectsOf<Wire>(events);
  const last = wire.at(-1);
  if (!last || !wire.some((event) => typeof textOf(event) === "string")) return null;
  const { timings, "amazon-bedrock-invocationMetrics": metrics } = last;
  const header = (name: string) =>
    Number.parseInt(headers[`x-amzn-bedrock-${name}-token-count`] ?? "", 10) || undefined;
  return {
    model: last.model,
    engine: typeof last.stop === "boolean" ? "llama.cpp" : undefined,
    answer: wire.map(textOf).join(""),
    finished: last.stop ?? (wire.length === 1 || metrics !== undefined),
    usage: exclusiveCounts({
      input:
        timings?.prompt_n ??
        metrics?.inputTokenCount ??
        header("input") ??
        last.prompt_token_count ??
        last.inputTextTokenCount,
      output:
        timings?.predicted_n ??
        metrics?.outputTokenCount ??
        header("output") ??
        last.generation_token_count ??
        last.results?.[0]?.tokenCount,
      read: timings?.cache_n,
    }),
  };
};

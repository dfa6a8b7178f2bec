import { perAddress } from "../../common/url.ts";
import type { Headers } from "../../contract/exchange.ts";
import { agUi, readAgUiReply } from "./ag-ui.ts";
import { aiSdkChat, readAiSdkReply } from "./ai-sdk.ts";
import { anthropic, readAnthropicReply } from "./anthropic.ts";
import { bedrockConverse, readConverseReply } from "./bedrock-converse.ts";
import { cohereChat, readCohereReply } from "./cohere.ts";
import { readCompletionReply, textCompletion } from "./completion.ts";
import { type Event, objectsOf } from "./events.ts";
import type { Format, Reply, ReplyReader, Request } from "./format.ts";
import { gemini, readGeminiReply } from "./gemini.ts";
import { geminiInteractions, readInteractionsReply } from "./gemini-interactions.ts";
import { readLobeChatReply } from "./lobechat.ts";
import { ollamaChat, ollamaGenerate, readOllamaReply } from "./ollama.ts";
import { openaiChat, readChatReply } from "./openai-chat.ts";
import { openaiResponses, readResponsesReply } from "./openai-responses.ts";

/** Where shapes overlap, the more particular comes first. */
export const FORMATS: Format[] = [
  gemini,
  geminiInteractions,
  openaiResponses,
  bedrockConverse,
  agUi,
  aiSdkChat,
  cohereChat,
  anthropic,
  ollamaChat,
  ollamaGenerate,
  openaiChat,
  textCompletion,
];

const REPLY_READERS: [api: string, read: ReplyReader][] = [
  [anthropic.api, readAnthropicReply],
  [openaiChat.api, readChatReply],
  [openaiResponses.api, readResponsesReply],
  [gemini.api, readGeminiReply],
  [geminiInteractions.api, readInteractionsReply],
  [bedrockConverse.api, readConverseReply],
  [ollamaChat.api, readOllamaReply],
  [aiSdkChat.api, readAiSdkReply],
  [agUi.api, readAgUiReply],
  [cohereChat.api, readCohereReply],
  [textCompletion.api, readCompletionReply],
  ["lobechat", readLobeChatReply],
];

const NOT_INFERENCE =
  /(count_?tokens|count-tokens|input_tokens|embeddings?|embed(Content)?s?|moderations|rerank|tokenize(r\/[\w-]+)?|apply-template|files|uploads|(audio|images)\/\w+|videos|threads(\/runs)?)$/i;
/** Calls that are known to be inference, in protocols that are not read. */
const OTHER_PROTOCOLS: [path: RegExp, name: string][] = [
  [/aix\.chatGenerateContent/, "big-AGI's own protocol"],
  [/\/api\/agents\/chat\/(?!abort)/, "LibreChat's own protocol"],
  [/\/ai\/language-model$/, "the AI Gateway's own protocol"],
  [/\/v1\/(messages\/)?batch(es|\/jobs)$|:batchGenerateContent$/, "a batch API"],
  [/\/v1\/realtime(\/calls)?$|BidiGenerateContent/, "a realtime API"],
  [/\/v1\/decisions$/, "OpenAI's decisions API"],
  [/\/services\/aigc\/(text|multimodal)-generation\/generation$/, "DashScope's native API"],
];

export const otherProtocol = (path: string): string | undefined =>
  OTHER_PROTOCOLS.find(([pattern]) => pattern.test(path))?.[1];

export const isNotInference = perAddress((path) => NOT_INFERENCE.test(path));

export const formatOfPath = perAddress((path) => FORMATS.find((format) => format.path?.test(path)) ?? null);

export const hasCallPath = (path: string): boolean => formatOfPath(path) !== null || otherProtocol(path) !== undefined;

/** A provider's own path settles it when the body fits; otherwise the shape alone decides. */
export function formatOf(request: Request): Format | undefined {
  const expected = formatOfPath(request.path);
  return expected?.recognises(request) ? expected : FORMATS.find((format) => format.recognises(request));
}

/** True also for calls that cannot be read, so that they are counted and not silently missed. */
export function looksLikeCall(request: Request): boolean {
  const { path, body } = request;
  if (isNotInference(path)) return false;
  if (formatOf(request) || otherProtocol(path)) return true;
  // Paths such as /v1/messages serve other things too, which a whole body with no model gives away.
  return body.has("model")
    ? hasCallPath(path) || body.has("messages", "contents") || (body.has("inputs") && path.endsWith("/conversations"))
    : hasCallPath(path) && body.flaw !== null;
}

export interface DecodedReply extends Reply {
  /** The format that the response was in. */
  api?: string;
  error?: string;
  /** It resembles a format and breaks its rules. */
  isMisshapen?: boolean;
}

const TEXT_FIELDS = ["id", "model", "serviceTier", "speed", "region", "upstream", "diagnosis"] as const;

export function decodeReply(events: Event[], headers: Headers): DecodedReply {
  let isMisshapen = false;
  for (const [api, read] of REPLY_READERS) {
    try {
      const reply = read(events, headers);
      if (!reply) continue;
      for (const field of TEXT_FIELDS)
        if (reply[field] !== undefined && typeof reply[field] !== "string") reply[field] = undefined;
      return Object.assign(reply, { api, error: errorOf(events.filter(({ name, data }) => isError(name, data))) });
    } catch (error) {
      // A value of the wrong type: the response only resembles this format.
      if (!(error instanceof TypeError)) throw error;
      isMisshapen = true;
    }
  }
  return { answer: "", finished: true, usage: null, isMisshapen, error: errorOf(events) };
}

interface ErrorWire {
  type?: string;
  error?: { message?: unknown } | string | null;
  response?: ErrorWire;
  errorText?: string;
  message?: unknown;
}

/** Within an answer, only an event that calls itself an error is one. */
function isError(name: string, data: unknown): boolean {
  const { type, error, response } = (data ?? {}) as ErrorWire;
  return Boolean(/error$|exception$/i.test(type ?? name) || error || response?.error);
}

function errorOf(events: Event[]): string | undefined {
  for (const event of objectsOf<ErrorWire>(events)) {
    const error = event.error ?? event.response?.error ?? event.errorText;
    const message = typeof error === "string" ? error : (error?.message ?? event.message);
    if (typeof message === "string") return message;
  }
  return undefined;
}

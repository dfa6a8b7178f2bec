import { readMessage, readSystem, readTool } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import { callText, type Format, type ReplyReader } from "./format.ts";
import { inclusiveCounts, orZero, type Sent } from "./usage.ts";

export const gemini: Format = {
  api: "gemini-generate",
  path: /\/models\/([^/]+):(?:streamG|g)enerateContent$/,
  recognises: ({ body }) => "parts" in body.firstOf("contents") || body.value("contents.parts") !== undefined,
  layout: {
    tools: { keys: ["tools"], read: readTool },
    system: { keys: ["systemInstruction", "system_instruction"], read: readSystem },
    messages: { keys: ["contents"], read: readMessage },
  },
};

interface Wire {
  responseId?: string;
  modelVersion?: string;
  promptFeedback?: { blockReason?: string };
  candidates?: {
    finishReason?: string;
    content?: { parts?: { text?: string; functionCall?: { name?: string; args?: unknown } }[] };
  }[];
  usageMetadata?: {
    promptTokenCount?: Sent;
    cachedContentTokenCount?: Sent;
    toolUsePromptTokenCount?: Sent;
    candidatesTokenCount?: Sent;
    thoughtsTokenCount?: Sent;
    serviceTier?: string;
    /** Vertex's name for it. */
    trafficType?: string;
  };
}

export const readGeminiReply: ReplyReader = (events) => {
  const wire = objectsOf<Wire>(events);
  const last = wire.findLast(({ candidates, usageMetadata }) => candidates ?? usageMetadata);
  if (!last) return null;
  // Counts are running totals, and early chunks may have none.
  const usage = wire.findLast(({ usageMetadata }) => usageMetadata?.promptTokenCount != null)?.usageMetadata;
  const candidates = wire.flatMap((chunk) => chunk.candidates?.[0] ?? []);
  const parts = candidates.flatMap(({ content }) => content?.parts ?? []);
  const finished = candidates.some(({ finishReason }) => finishReason) || Boolean(last.promptFeedback?.blockReason);
  return {
    id: last.responseId,
    model: last.modelVersion,
    serviceTier: usage?.serviceTier ?? usage?.trafficType,
    answer: parts.map(({ text, functionCall: call }) => text ?? callText(call?.name, call?.args)).join(""),
    finished,
    usage: inclusiveCounts({
      input: usage && Number(usage.promptTokenCount) + orZero(usage.toolUsePromptTokenCount),
      // Gemini leaves out counts that are zero, and may give this one only in its last chunk.
      read: usage?.cachedContentTokenCount ?? (finished ? 0 : null),
      output: orZero(usage?.candidatesTokenCount) + orZero(usage?.thoughtsTokenCount),
    }),
    severalPasses: orZero(usage?.toolUsePromptTokenCount) > 0,
  };
};

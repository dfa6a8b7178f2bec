import { readMessage, readSystem } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import { callText, type Format, type ReplyReader } from "./format.ts";
import { inclusiveCounts, type Sent } from "./usage.ts";

/** The AI SDK's `useChat`: the browser sends the history, and the app's server adds the rest. */
export const aiSdkChat: Format = {
  api: "ai-sdk-chat",
  recognises: ({ body }) => "role" in body.firstOf("messages") && Array.isArray(body.firstOf("messages").parts),
  layout: {
    system: { keys: ["system"], read: readSystem },
    messages: { keys: ["messages"], read: readMessage },
  },
};

interface Usage {
  inputTokens?: Sent;
  outputTokens?: Sent;
  cachedInputTokens?: Sent;
  inputTokenDetails?: { cacheReadTokens?: Sent; cacheWriteTokens?: Sent };
  /** Version 4. */
  promptTokens?: Sent;
  completionTokens?: Sent;
}

interface Wire {
  type?: string;
  delta?: string;
  toolName?: string;
  input?: unknown;
  usage?: Usage;
  /** The protocol has no usage or model of its own; apps add them here. */
  messageMetadata?: { model?: string; totalUsage?: Usage; usage?: Usage };
}

export const readAiSdkReply: ReplyReader = (events) => {
  const wire = objectsOf<Wire>(events);
  const named = (name: string) => events.filter((event) => event.name === name);
  if (
    !wire.some(({ type }) => type === "start" || type === "start-step" || type === "text-delta") &&
    !named("0").length
  )
    return null;
  const metadata = wire.flatMap((chunk) => chunk.messageMetadata ?? []);
  const usage =
    metadata.map((added) => added.totalUsage ?? added.usage).findLast(Boolean) ?? objectsOf<Wire>(named("d"))[0]?.usage;
  const said = wire.map(({ type, delta, toolName, input }) =>
    type === "tool-input-available" ? callText(toolName, input) : (delta ?? ""),
  );
  return {
    fromApp: true,
    model: metadata.findLast(({ model }) => model)?.model,
    answer: [...said, ...named("0").map(({ data }) => data)].join(""),
    finished: wire.some(({ type }) => type === "finish") || named("d").length > 0,
    usage: inclusiveCounts({
      input: usage?.inputTokens ?? usage?.promptTokens,
      output: usage?.outputTokens ?? usage?.completionTokens,
      read: usage?.inputTokenDetails?.cacheReadTokens ?? usage?.cachedInputTokens,
      write: usage?.inputTokenDetails?.cacheWriteTokens,
    }),
    severalPasses: wire.filter(({ type }) => type === "start-step").length > 1,
  };
};

import { child, elements } from "../../common/json/tree.ts";
import { readMessage, readSystem, readTool } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import { callText, type Format, type ReplyReader } from "./format.ts";
import { exclusiveCounts, type Sent } from "./usage.ts";

export const bedrockConverse: Format = {
  api: "bedrock-converse",
  path: /\/model\/(.+)\/converse(?:-stream)?$/,
  recognises: ({ path, body }) =>
    "role" in body.firstOf("messages") &&
    (/\/converse(-stream)?$/.test(path) || body.has("inferenceConfig", "toolConfig", "modelId")),
  layout: {
    tools: { keys: ["toolConfig"], read: (config) => elements(child(config, "tools")).flatMap(readTool) },
    system: { keys: ["system"], read: readSystem },
    messages: { keys: ["messages"], read: readMessage },
  },
};

interface Content {
  text?: string;
  reasoningContent?: { text?: string; reasoningText?: { text?: string } };
  toolUse?: { name?: string; input?: unknown };
}

interface Wire {
  output?: { message?: { content?: Content[] } };
  contentBlockIndex?: number;
  start?: Content;
  delta?: Content;
  usage?: {
    inputTokens?: Sent;
    outputTokens?: Sent;
    cacheReadInputTokens?: Sent;
    cacheWriteInputTokens?: Sent;
    cacheDetails?: { ttl?: string; inputTokens?: Sent }[];
  };
}

export const readConverseReply: ReplyReader = (events) => {
  const wire = objectsOf<Wire>(events);
  if (!events.some(({ name }) => name === "messageStart") && !wire[0]?.output?.message) return null;
  const usage = wire.findLast((event) => event.usage)?.usage;
  const content = wire.flatMap(({ output, start, delta }) => output?.message?.content ?? start ?? delta ?? []);
  return {
    answer: content.map(textOf).join(""),
    finished: usage !== undefined,
    usage: exclusiveCounts({
      input: usage?.inputTokens,
      output: usage?.outputTokens,
      read: usage?.cacheReadInputTokens,
      write: usage?.cacheWriteInputTokens,
      longWrite: usage?.cacheDetails && (usage.cacheDetails.find(({ ttl }) => ttl === "1h")?.inputTokens ?? 0),
    }),
  };
};

function textOf({ text, reasoningContent: thought, toolUse: call }: Content): string {
  if (call) return call.name ? callText(call.name, call.input) : String(call.input ?? "");
  return text ?? thought?.text ?? thought?.reasoningText?.text ?? "";
}

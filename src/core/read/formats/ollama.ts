import { sum } from "../../common/lists.ts";
import { readMessage, readSystem, readTool } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import { callText, type Format, type ReplyReader } from "./format.ts";
import { inclusiveCounts, type Sent } from "./usage.ts";

export const ollamaChat: Format = {
  api: "ollama-chat",
  // Apps call their own route /api/chat too, so the path alone proves nothing.
  recognises: ({ path, body, answeredIn = "ollama-chat" }) =>
    answeredIn === "ollama-chat" &&
    path.endsWith("/api/chat") &&
    body.has("model") &&
    "role" in body.firstOf("messages"),
  layout: { tools: { keys: ["tools"], read: readTool }, messages: { keys: ["messages"], read: readMessage } },
};

export const ollamaGenerate: Format = {
  api: "ollama-generate",
  recognises: ({ path, body }) => path.endsWith("/api/generate") && body.has("model") && body.has("prompt"),
  layout: { system: { keys: ["system"], read: readSystem }, messages: { keys: ["prompt"], read: readMessage } },
};

interface Wire {
  model?: string;
  done?: boolean;
  response?: string;
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { function?: { name?: string; arguments?: unknown } }[];
  };
  prompt_eval_count?: Sent;
  prompt_eval_cached_count?: Sent;
  eval_count?: Sent;
}

export const readOllamaReply: ReplyReader = (events) => {
  const wire = objectsOf<Wire>(events);
  const last = wire.findLast(({ done, model }) => typeof done === "boolean" && model);
  if (!last) return null;
  const textOf = ({ response, message }: Wire) =>
    (message?.thinking ?? "") +
    (response ?? message?.content ?? "") +
    (message?.tool_calls ?? []).map(({ function: call }) => callText(call?.name, call?.arguments)).join("");
  return {
    model: last.model,
    engine: "ollama",
    answer: wire.map(textOf).join(""),
    thoughtLength: sum(wire, ({ message }) => message?.thinking?.length ?? 0),
    finished: last.done === true,
    usage: inclusiveCounts({
      input: last.prompt_eval_count,
      read: last.prompt_eval_cached_count,
      output: last.eval_count,
    }),
  };
};

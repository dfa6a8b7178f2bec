import { child, stringAt } from "../../common/json/tree.ts";
import type { Reader } from "../prompt/readers.ts";
import { readMessage, readPart, readSystem, readTool } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import type { Format, ReplyReader } from "./format.ts";
import type { Sent } from "./usage.ts";
import { inclusiveCounts } from "./usage.ts";

const ROLES: Record<string, string> = { CHATBOT: "assistant", SYSTEM: "system", TOOL: "tool" };

const readTurn: Reader = (node) =>
  node.type === "string"
    ? readPart(node, "user")
    : readPart(child(node, "message") ?? node, ROLES[stringAt(node, "role") ?? ""] ?? "user");

/** Version 1 has the history and the new message apart. Version 2 has Chat's messages. */
export const cohereChat: Format = {
  api: "cohere-chat",
  path: /\/v[12]\/chat$/,
  recognises: ({ path, body, answeredIn }) =>
    body.string("message") !== undefined
      ? body.has("chat_history", "preamble") ||
        answeredIn === "cohere-chat" ||
        (path.endsWith("/v1/chat") && body.has("model"))
      : "role" in body.firstOf("messages") &&
        (answeredIn === "cohere-chat" || (path.endsWith("/v2/chat") && !answeredIn)),
  layout: {
    tools: { keys: ["tools"], read: readTool },
    system: { keys: ["preamble"], read: readSystem },
    messages: {
      keys: ["messages", "chat_history"],
      lastKey: "message",
      read: (node) => (child(node, "content") || child(node, "tool_calls") ? readMessage(node) : readTurn(node)),
    },
  },
};

interface Usage {
  tokens?: { input_tokens?: Sent; output_tokens?: Sent };
  billed_units?: Usage["tokens"];
  cached_tokens?: Sent;
}

interface Message {
  content?: { text?: string } | { text?: string }[];
}

interface Wire {
  type?: string;
  event_type?: string;
  id?: string;
  text?: string;
  finish_reason?: string;
  message?: Message;
  usage?: Usage;
  meta?: Usage;
  response?: Wire;
  delta?: Pick<Wire, "message" | "usage">;
}

export const readCohereReply: ReplyReader = (events) => {
  const wire = objectsOf<Wire>(events);
  const usage = wire
    .map((event) => event.usage ?? event.meta ?? event.delta?.usage ?? event.response?.meta)
    .findLast((one) => one?.billed_units ?? one?.tokens);
  if (!usage && !wire.some(({ type, event_type }) => type === "message-start" || event_type === "stream-start"))
    return null;
  const countsOf = (units: Usage["tokens"], read?: Sent) =>
    inclusiveCounts({ input: units?.input_tokens, output: units?.output_tokens, read });
  const said = ({ text, message, delta }: Wire) =>
    text ??
    [(message ?? delta?.message)?.content ?? []]
      .flat()
      .map((part) => part.text ?? "")
      .join("");
  return {
    id: wire[0]?.id,
    answer: wire.map(said).join(""),
    finished: usage !== undefined,
    usage: countsOf(usage?.tokens ?? usage?.billed_units, usage?.cached_tokens),
    // Cohere does not bill the tokens of its own template.
    billed: countsOf(usage?.billed_units),
  };
};

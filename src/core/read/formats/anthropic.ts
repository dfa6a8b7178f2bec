import { sumKnown } from "../../common/lists.ts";
import { readMessage, readSystem, readTool } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import { callText, type Format, type ReplyReader } from "./format.ts";
import { exclusiveCounts, orZero, type Sent } from "./usage.ts";

const PATH =
  /\/v1\/messages$|\/model\/(.+)\/invoke(?:-with-response-stream)?$|\/anthropic\/models\/([^/]+):(?:streamR|r)awPredict$/;

export const anthropic: Format = {
  api: "anthropic-messages",
  path: PATH,
  recognises: ({ path, headers, body, answeredIn }) =>
    "role" in body.firstOf("messages") &&
    (body.has("anthropic_version") ||
      path.endsWith("/messages") ||
      "anthropic-version" in headers ||
      (body.has("max_tokens") &&
        !path.endsWith("/completions") &&
        (body.has("system") ||
          "input_schema" in body.firstOf("tools") ||
          (answeredIn === "anthropic-messages" && body.firstOf("messages").role !== "system")))),
  layout: {
    tools: { keys: ["tools"], read: readTool },
    system: { keys: ["system"], read: readSystem },
    messages: { keys: ["messages"], read: readMessage },
  },
  continues(body) {
    const id = body.string("thread.previous_message_id");
    return id ? { id, by: "response", inherits: true } : undefined;
  },
};

interface Usage {
  type?: string;
  model?: string;
  input_tokens?: Sent;
  output_tokens?: Sent;
  cache_read_input_tokens?: Sent;
  cache_creation_input_tokens?: Sent;
  cache_creation?: { ephemeral_1h_input_tokens?: Sent };
  iterations?: Usage[];
  server_tool_use?: { web_search_requests?: Sent };
  speed?: string;
  inference_geo?: string;
}

interface Content {
  type?: string;
  text?: string;
  thinking?: string;
  partial_json?: string;
  name?: string;
  input?: unknown;
}

interface Wire {
  type?: string;
  id?: string;
  model?: string;
  message?: Wire;
  content?: Content[];
  content_block?: Content;
  delta?: Content;
  usage?: Usage;
  context_management?: { applied_edits?: unknown[] };
  diagnostics?: { cache_miss_reason?: { type?: string } };
}

export const readAnthropicReply: ReplyReader = (events) => {
  const wire = objectsOf<Wire>(events);
  const opening = wire.find(({ type }) => type === "message" || type === "message_start");
  if (!opening) return null;
  const message = opening.message ?? opening;

  // Stream counts are running totals: a later one replaces an earlier one, and only the first has the lifetime split.
  const later = wire.flatMap((event) => Object.entries(event.usage ?? {})).filter(([, value]) => value != null);
  const usage: Usage = { ...message.usage, ...Object.fromEntries(later) };
  const passes = usage.iterations ?? [];
  const content = [...(message.content ?? []), ...wire.flatMap((event) => event.content_block ?? event.delta ?? [])];
  return {
    id: message.id,
    model: message.model,
    answer: content
      .map((part) => part.text ?? part.thinking ?? part.partial_json ?? callText(part.name, part.input))
      .join(""),
    finished: wire.some(({ type }) => type === "message" || type === "message_delta"),
    // The top level leaves out compaction passes, which are billed all the same.
    usage: countsOf([usage, ...passes.filter(({ type }) => type === "compaction")]),
    advisors: passes.flatMap((pass) => {
      const counts = pass.type === "advisor_message" && countsOf([pass]);
      return counts ? { model: String(pass.model), usage: counts } : [];
    }),
    severalPasses:
      passes.length > 1 || content.some(({ type }) => type === "server_tool_use" || type === "mcp_tool_use"),
    clearedHistory: wire.some((event) => event.context_management?.applied_edits?.length),
    webSearches: orZero(usage.server_tool_use?.web_search_requests),
    speed: usage.speed,
    region: usage.inference_geo,
    diagnosis: message.diagnostics?.cache_miss_reason?.type,
  };
};

function countsOf(passes: Usage[]) {
  const total = (count: (usage: Usage) => Sent) => sumKnown(passes, count);
  return exclusiveCounts({
    input: total((usage) => usage.input_tokens),
    output: total((usage) => usage.output_tokens),
    read: total((usage) => usage.cache_read_input_tokens),
    write: total((usage) => usage.cache_creation_input_tokens),
    longWrite: total((usage) => usage.cache_creation?.ephemeral_1h_input_tokens),
  });
}

import { flatMap, sumKnown } from "../../common/lists.ts";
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
  /** Compatible hosts and gateways count as OpenAI does. */
  cached_tokens?: Sent;
  prompt_tokens_details?: { cached_tokens?: Sent };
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
  stop_reason?: string;
  stop_details?: { category?: string | null };
  name?: string;
  input?: unknown;
}

interface Wire extends Pick<Content, "stop_reason" | "stop_details"> {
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
  const later = flatMap(wire, (event) => Object.entries(event.usage ?? {})).filter(([, value]) => value != null);
  const usage: Usage = { ...message.usage, ...Object.fromEntries(later) };
  // Some gateways open with the whole prompt as input, and say only at the end how much of it was cached.
  const wasWhole =
    !cachedIn(message.usage ?? {}) && !wire.some((event) => event !== message && event.usage?.input_tokens != null);
  const passes = usage.iterations ?? [];
  const ofType = (...types: string[]) => passes.filter(({ type = "" }) => types.includes(type));
  const fellBack = ofType("fallback_message").length > 0;
  // The top level leaves out compaction passes, which are billed all the same.
  const counts = countsOf([
    ...(fellBack ? ofType("message") : [withoutCached(usage, wasWhole)]),
    ...ofType("compaction"),
  ]);
  const stop = wire.map((event) => event.delta ?? event).findLast(({ stop_reason }) => stop_reason);
  const isFree =
    stop?.stop_reason === "refusal" && !counts?.output && FREE_REFUSAL.test(stop.stop_details?.category ?? "");
  const content = [...(message.content ?? []), ...flatMap(wire, (event) => event.content_block ?? event.delta ?? [])];
  return {
    id: message.id,
    model: (fellBack && passes[0]?.model) || message.model,
    answer: content
      .map((part) => part.text ?? part.thinking ?? part.partial_json ?? callText(part.name, part.input))
      .join(""),
    finished: wire.some(({ type }) => type === "message" || type === "message_delta"),
    usage: counts,
    billed: isFree ? exclusiveCounts({ input: 0, output: 0, read: 0 }) : undefined,
    otherPasses: flatMap(ofType("advisor_message", "fallback_message"), (pass) => {
      const usage = countsOf([pass]);
      return usage
        ? {
            role: pass.type === "advisor_message" ? ("Advisor" as const) : ("Fallback" as const),
            model: String(pass.model),
            usage,
          }
        : [];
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

/** Refusals of these categories, or of none, are not billed when they come before any output. */
const FREE_REFUSAL = /^(cyber|cryptanalysis|general_harms|)$/;
/** Two counts of one prompt, made before and after it is rendered, differ by this share at most. */
const RECOUNT = 0.02;

const cachedIn = (usage: Usage) => orZero(usage.cache_read_input_tokens) + orZero(usage.cache_creation_input_tokens);

/** The usage as Anthropic means it, with an input that leaves out what was cached. */
function withoutCached(usage: Usage, mayBeWhole: boolean): Usage {
  const translated = usage.cache_read_input_tokens
    ? undefined
    : (usage.cached_tokens ?? usage.prompt_tokens_details?.cached_tokens);
  const counted = translated == null ? usage : { ...usage, cache_read_input_tokens: translated };
  const rest = orZero(usage.input_tokens) - cachedIn(counted);
  const isWhole = (mayBeWhole || translated) && cachedIn(counted) && rest >= -RECOUNT * cachedIn(counted);
  return isWhole ? { ...counted, input_tokens: Math.max(0, rest) } : counted;
}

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

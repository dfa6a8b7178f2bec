import { child, elements, isTrue, stringAt } from "../../common/json/tree.ts";
import { flatMap } from "../../common/lists.ts";
import { blockOf } from "../prompt/block.ts";
import { type Reader, readMessage, readPart, readSystem } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import { callText, type Format, type ReplyReader } from "./format.ts";
import { type GatewayWire, gatewayFacts } from "./gateways.ts";
import { inclusiveCounts, type Sent } from "./usage.ts";

/** The name and description of a deferred tool stand in the prefix from the start. */
const readResponsesTool: Reader = (node) =>
  blockOf(node, "tool", "tools", "", isTrue(child(node, "defer_loading")) ? /^parameters$/ : undefined);

/** Items with no role that the app writes, and not the model. */
const FROM_APP = /^(agent_message|configuration_update|compaction_trigger)$/;

/** An item's own id and status are bookkeeping, unless the id is all that names its content. */
const readItem: Reader = (node) => {
  const type = stringAt(node, "type") ?? "message";
  if (type === "additional_tools") return flatMap(elements(child(node, "tools")), readResponsesTool);
  if (type === "message" || child(node, "role")) return readMessage(node);
  const namedById = type === "item_reference" || (type === "reasoning" && !child(node, "encrypted_content"));
  return readPart(
    node,
    /output$/.test(type) ? "tool" : FROM_APP.test(type) ? "developer" : "assistant",
    namedById ? /^(status|internal_.*)$/ : /^(id|status|internal_.*)$/,
  );
};

export const openaiResponses: Format = {
  api: "openai-responses",
  path: /\/(?:v1|openai)\/responses(?:\/compact)?$/,
  recognises: ({ path, body }) =>
    body.has("model", "prompt") &&
    (/\/responses(\/compact)?$/.test(path) ||
      "role" in body.firstOf("input") ||
      "call_id" in body.firstOf("input") ||
      (body.has("input") &&
        body.has("previous_response_id", "max_output_tokens", "instructions", "tools", "stream") &&
        !body.has("voice"))),
  layout: {
    tools: { keys: ["tools"], read: readResponsesTool },
    system: { keys: ["instructions"], read: readSystem },
    messages: { keys: ["input"], read: readItem },
  },
  continues(body) {
    const response = body.string("previous_response_id");
    const conversation = body.string("conversation") ?? body.string("conversation.id");
    return response
      ? { id: response, by: "response" }
      : conversation
        ? { id: conversation, by: "conversation" }
        : undefined;
  },
};

interface Item {
  type?: string;
  name?: string;
  arguments?: string;
  content?: { text?: string }[];
  summary?: { text?: string }[];
}

interface Response extends GatewayWire {
  object?: string;
  status?: string;
  id?: string;
  model?: string;
  service_tier?: string;
  output?: Item[];
  reasoning?: { mode?: string };
  prompt_cache_diagnostics?: { type?: string; reason?: string };
  usage?: GatewayWire["usage"] & {
    input_tokens?: Sent;
    output_tokens?: Sent;
    input_tokens_details?: {
      cached_tokens?: Sent;
      cache_write_tokens?: Sent;
      cache_write_tokens_details?: { ttl_12h_tokens?: Sent };
    };
  };
}

interface Wire extends Response {
  type?: string;
  response?: Response;
  item?: Item;
  delta?: string;
}

/** The id of the response that a path fetches, as a background response is. */
export const fetchedResponseId = (path: string): string | undefined => /\/responses\/(resp_[^/]+)$/.exec(path)?.[1];

const SERVER_CALL = /^(web_search|file_search|code_interpreter|image_generation|mcp|x_search)_call$/;

export const readResponsesReply: ReplyReader = (events, headers) => {
  const wire = objectsOf<Wire>(events);
  if (!wire.some(({ type, object }) => /^response(\.|$)/.test(type ?? object ?? ""))) return null;
  const response = wire.findLast((event) => event.response)?.response ?? wire[0] ?? {};
  const { usage, prompt_cache_diagnostics: diagnostics } = response;
  const details = usage?.input_tokens_details;
  const items = response.output?.length
    ? response.output
    : flatMap(wire, ({ type, item }) => (type?.endsWith("item.added") && item) || []);
  const streamed = wire.map(({ type, item, delta }) =>
    typeof delta === "string" ? delta : type?.endsWith("item.added") ? callText(item?.name) : "",
  );
  return {
    id: response.id,
    model: response.model,
    serviceTier: response.service_tier,
    queued: !usage && /^(queued|in_progress)$/.test(response.status ?? ""),
    answer: (response.output?.length ? items.map(textOf) : streamed).join(""),
    finished: wire.some(({ type }) => !type || /^response\.(completed|incomplete|failed)$/.test(type)),
    usage: inclusiveCounts({
      input: usage?.input_tokens,
      output: usage?.output_tokens,
      read: details?.cached_tokens,
      write: details?.cache_write_tokens,
      longWrite: details?.cache_write_tokens_details?.ttl_12h_tokens,
    }),
    // Pro mode bills all the work behind its one answer.
    severalPasses: response.reasoning?.mode === "pro" || items.some(({ type = "" }) => SERVER_CALL.test(type)),
    webSearches: items.filter(({ type }) => type === "web_search_call").length,
    diagnosis: diagnostics?.reason ?? diagnostics?.type,
    ...gatewayFacts([response], headers),
  };
};

const textOf = ({ name, arguments: input, summary, content }: Item): string =>
  [...(summary ?? []), ...(content ?? [])].map(({ text }) => text ?? "").join("") + callText(name, input);

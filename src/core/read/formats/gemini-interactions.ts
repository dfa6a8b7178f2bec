import { child, stringAt } from "../../common/json/tree.ts";
import { type Reader, readMessage, readPart, readSystem, readTool } from "../prompt/readers.ts";
import { objectsOf } from "./events.ts";
import { callText, type Format, type ReplyReader } from "./format.ts";
import { inclusiveCounts, orZero, type Sent } from "./usage.ts";

const readStep: Reader = (node) => {
  const type = stringAt(node, "type") ?? "";
  const role = /^(model_output|thought)$|_call$/.test(type) ? "assistant" : "user";
  return child(node, "content") ? readMessage(node, role) : readPart(node, role);
};

export const geminiInteractions: Format = {
  api: "gemini-interactions",
  path: /\/v1(?:alpha|beta\d?)\/interactions$/,
  recognises: ({ path, body }) =>
    body.has("input") &&
    body.has("model", "agent") &&
    (path.endsWith("/interactions") ||
      body.has("previous_interaction_id", "system_instruction", "generation_config") ||
      body.firstOf("input").type === "user_input"),
  layout: {
    tools: { keys: ["tools"], read: readTool },
    system: { keys: ["system_instruction"], read: readSystem },
    messages: { keys: ["input"], read: readStep },
  },
  continues(body) {
    const id = body.string("previous_interaction_id");
    return id ? { id, by: "response" } : undefined;
  },
};

interface Usage {
  total_input_tokens?: Sent;
  total_cached_tokens?: Sent;
  total_tool_use_tokens?: Sent;
  total_output_tokens?: Sent;
  total_thought_tokens?: Sent;
}

interface Step {
  text?: string;
  name?: string;
  arguments?: unknown;
  content?: Step[] | Step;
}

interface Wire {
  object?: string;
  event_type?: string;
  id?: string;
  model?: string;
  service_tier?: string;
  interaction?: Wire;
  usage?: Usage;
  metadata?: { total_usage?: Usage };
  steps?: Step[];
  step?: Step;
  delta?: Step;
}

export const readInteractionsReply: ReplyReader = (events) => {
  const wire = objectsOf<Wire>(events);
  if (
    !wire.some((event) => event.object === "interaction" || event.steps || event.event_type?.startsWith("interaction."))
  )
    return null;
  const interaction = wire.findLast((event) => event.interaction)?.interaction ?? wire[0];
  const usage = interaction?.usage ?? wire.findLast(({ metadata }) => metadata?.total_usage)?.metadata?.total_usage;
  const steps = interaction?.steps?.length ? interaction.steps : wire.flatMap(({ step, delta }) => step ?? delta ?? []);
  const finished = wire.some(({ event_type: type }) => !type || type === "interaction.completed");
  return {
    id: interaction?.id,
    model: interaction?.model,
    serviceTier: interaction?.service_tier,
    answer: steps.map(textOf).join(""),
    finished,
    usage: inclusiveCounts({
      input: usage && Number(usage.total_input_tokens) + orZero(usage.total_tool_use_tokens),
      read: usage?.total_cached_tokens ?? (finished ? 0 : null),
      output: orZero(usage?.total_output_tokens) + orZero(usage?.total_thought_tokens),
    }),
    severalPasses: orZero(usage?.total_tool_use_tokens) > 0,
  };
};

function textOf({ text, name, arguments: input, content = [] }: Step): string {
  if (name) return callText(name, input);
  return text ?? (typeof input === "string" ? input : [content].flat().map(textOf).join(""));
}

import { pathOfApi } from "../endpoints.ts";
import type { Entry } from "../har/types.ts";
import type { Content } from "./content.ts";
import type { Span } from "./span.ts";

/** A call in the envelope of its own API, so that it is read and priced as the real one would be. */
export function entryOf(span: Span, content: Content): Entry {
  const { startedAt, totalMs, firstTokenMs, origin, api, model = "", error, usage } = span;
  const answer = content.answer.map((part) => part.text ?? JSON.stringify(part)).join("\n");
  const { request, response } = ENVELOPES[api](span, withSystemApart(content), answer);
  const failed = error && usage.input === undefined;
  return {
    startedDateTime: new Date(startedAt),
    time: totalMs,
    request: { method: "POST", url: origin + pathOfApi(api, model), postData: { text: JSON.stringify(request) } },
    response: {
      status: failed ? error.status : 200,
      content: { text: JSON.stringify(failed ? { error: { message: error.message } } : response) },
    },
    _firstTokenMs: firstTokenMs,
    _gaps: ["approximate"],
  };
}

/** Instrumentations put the instructions in their own attribute, among the messages, or in both. */
function withSystemApart({ system, messages, ...rest }: Content): Content {
  const [first, ...others] = messages;
  const leads = first?.role === "system" && others.length > 0;
  const isSame = () => JSON.stringify(first?.parts) === JSON.stringify(system);
  return leads && (!system.length || isSame())
    ? { ...rest, system: first.parts, messages: others }
    : { ...rest, system, messages };
}

const some = <T>(list: T[]) => (list.length ? list : undefined);
const turnsOf = ({ messages }: Content) => messages.map(({ role, parts }) => ({ role, content: parts }));

type Envelope = (span: Span, content: Content, answer: string) => { request: object; response: object };

const ENVELOPES: Record<Span["api"], Envelope> = {
  "anthropic-messages": ({ model, answerModel, answerId, effort, usage }, content, text) => ({
    request: {
      model,
      output_config: effort && { effort },
      tools: some(content.tools),
      system: some(content.system),
      messages: turnsOf(content),
    },
    response: {
      type: "message",
      id: answerId,
      model: answerModel,
      content: [{ type: "text", text }],
      usage: {
        input_tokens: usage.input && usage.input - (usage.read ?? 0) - (usage.write ?? 0),
        cache_read_input_tokens: usage.read,
        cache_creation_input_tokens: usage.write,
        output_tokens: usage.output,
      },
    },
  }),

  "openai-chat": ({ model, answerModel, answerId, effort, usage }, content, text) => ({
    request: {
      model,
      reasoning_effort: effort,
      tools: some(content.tools),
      messages: [...(content.system.length ? [{ role: "system", content: content.system }] : []), ...turnsOf(content)],
    },
    response: {
      id: answerId,
      model: answerModel,
      choices: [{ message: { content: text } }],
      usage: {
        prompt_tokens: usage.input,
        prompt_tokens_details: { cached_tokens: usage.read, cache_write_tokens: usage.write },
        completion_tokens: usage.output,
      },
    },
  }),

  "openai-responses": ({ model, answerModel, answerId, previousId, effort, usage }, content, text) => ({
    request: {
      model,
      reasoning: effort && { effort },
      previous_response_id: previousId,
      tools: some(content.tools),
      instructions: some(content.system),
      input: turnsOf(content),
    },
    response: {
      object: "response",
      id: answerId,
      model: answerModel,
      output: [{ type: "message", content: [{ text }] }],
      usage: {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.read, cache_write_tokens: usage.write },
        output_tokens: usage.output,
      },
    },
  }),

  "gemini-generate": ({ answerModel, answerId, usage }, { tools, system, messages }, text) => ({
    request: { tools: some(tools), systemInstruction: some(system) && { parts: system }, contents: messages },
    response: {
      responseId: answerId,
      modelVersion: answerModel,
      candidates: [{ content: { parts: [{ text }] }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: usage.input,
        cachedContentTokenCount: usage.read,
        candidatesTokenCount: usage.output,
      },
    },
  }),
};

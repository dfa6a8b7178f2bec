import { SCRIPT } from "../agent/script.ts";
import { tokenize } from "./cache.ts";

/** A response in both of its forms. */
export interface Answer {
  json: object;
  events: { event?: string; data: object | "[DONE]" }[];
  /** Input that was not read from the cache. It takes time, as it does at a real provider. */
  computed: number;
}

export interface Reply {
  /** The answer, or the JSON input of the tool call, cut as it is streamed. */
  pieces: string[];
  text: string;
  tokens: number;
  call: { id: string; name: string } | undefined;
}

/** The tokens that open the assistant's turn. They follow every breakpoint, so they are never cached. */
export const OPENING = 3;

const OFF_SCRIPT =
  "I am a stand-in, and know only the scripted conversation. Your message still went through the cache: see the LLM tab.";

/** In place of a model. A call's id follows its position, so that a conversation can be repeated exactly. */
export function replyTo(sent: object[]): Reply {
  // A note that follows a question or a result, as the plan advises, is no question.
  const [before = "", last = ""] = sent.slice(-2).map((message) => JSON.stringify(message));
  const isNote = /"role":"(user|developer)"/.test(last) && /"role":"(user|tool)"|function_call_output/.test(before);
  const messages = isNote ? sent.slice(0, -1) : sent;
  const asked = messages.findLastIndex((message) =>
    /^(?!.*"tool_result").*"role":"user"/.test(JSON.stringify(message)),
  );
  const turn = SCRIPT.find(({ question }) => JSON.stringify(messages[asked] ?? "").includes(question));
  const call = asked === messages.length - 1 ? turn?.call : undefined;
  const text = call ? JSON.stringify(call.input) : (turn?.answer ?? OFF_SCRIPT);
  return {
    pieces: text.match(/(\S+\s*){1,3}/g) ?? [],
    text,
    tokens: tokenize(text + (call?.name ?? "")).length,
    call: call && { id: `${call.name}_${messages.length}`, name: call.name },
  };
}

/** Names each event after its `type`, as Messages and Responses do. */
export const named = (events: { type: string; [field: string]: unknown }[]): Answer["events"] =>
  events.map((data) => ({ event: data.type, data }));

/** A plain string stands for one block of text. */
export const blocksOf = <Block>(
  content: string | Block[] | null | undefined,
  type: string,
): (Block | { type: string; text: string })[] =>
  typeof content === "string" ? [{ type, text: content }] : (content ?? []);

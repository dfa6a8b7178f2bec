import type { Fields, Json } from "../../common/json/editable.ts";
import { fieldsOf } from "../../common/json/editable.ts";
import type { Draft } from "../../simulate/draft.ts";

/** How a format spells what a patch adds. */
export interface Dialect {
  /** The field of a message that holds what is said. */
  field: string;
  /** Absent where that field only takes a string. */
  textPart?(text: string, role: string): Fields;
  /** Some hosts of this format take no parts, so texts are joined where no breakpoint may part them. */
  prefersString?: boolean;
  /** Two messages in a row with one role are refused. */
  alternates?: boolean;
}

const typed = (type: string, text: string) => fieldsOf({ type, text });
const untyped = (text: string) => fieldsOf({ text });

const DIALECTS: Record<string, Dialect> = {
  "anthropic-messages": { field: "content", textPart: (text) => typed("text", text) },
  "openai-chat": { field: "content", textPart: (text) => typed("text", text), prefersString: true },
  "openai-responses": {
    field: "content",
    textPart: (text, role) => typed(role === "assistant" ? "output_text" : "input_text", text),
  },
  "bedrock-converse": { field: "content", textPart: untyped, alternates: true },
  "gemini-generate": { field: "parts", textPart: untyped },
  "gemini-interactions": { field: "content", textPart: (text) => typed("text", text) },
  "ai-sdk-chat": { field: "parts", textPart: (text) => typed("text", text) },
};

export function dialectOf({ turn, rules }: Draft): Dialect {
  const dialect = DIALECTS[turn.call.api] ?? { field: "content" };
  return rules.entries === "breakpoints" ? { ...dialect, prefersString: false } : dialect;
}

export const isText = (part: Json): part is string => typeof part === "string";

/** Texts that become one stand apart as paragraphs. */
export const joinTexts = (texts: string[]): string => texts.join("\n\n");

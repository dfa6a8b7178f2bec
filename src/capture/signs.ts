// Also bundled into the script that goes into the page, so this file imports nothing.

/** A request body without one of these keys is no prompt. */
export const PROMPT_KEY =
  /"(messages|input|contents|prompt|chatSequence|chat_history|preamble|inputText|input_prefix|inputs)"\s*:/;

/** The frames kept of a call stack. The AI SDK alone puts some 25 above the app's own. */
export const MAX_FRAMES = 200;

import type { Captured, Place } from "../contract/quote.ts";

// What a shared report may quote. These are lists of what is allowed, since a list of secrets is never complete.

const words = (text: string) => new Set(text.trim().split(/\s+/));

/** Keys that a wire format defines. Any other key may be the user's data. */
const FORMAT_KEYS = words(`
  tools functions toolConfig toolSpec functionDeclarations function_declarations function system systemInstruction
  system_instruction instructions messages contents input prompt context content parts text type name description role id
  tool_calls function_call tool_use_id tool_call_id call_id output summary thinking reasoning reasoning_content
  reasoning_details reasoningContent reasoningText signature thoughtSignature encrypted_content source data url image_url
  image images document file inlineData inline_data fileData media_type functionCall functionResponse toolUse toolResult
  toolUseId input_schema inputSchema parameters parametersJsonSchema args arguments response result json schema strict`);
/** Below the top level, these hold JSON whose keys are the user's. */
const DATA_KEYS = /^(input|output|data|args|arguments|response|result|json)$|schema$|^parameters/i;

/** The path as far as it is the format's own. */
export function structuralPath(path: Place["path"]): Place["path"] {
  const end = path.findIndex((step, i) => {
    const holder = i > 1 ? String(path[i - 1]) : "";
    return typeof step === "string" && (!FORMAT_KEYS.has(step) || DATA_KEYS.test(holder));
  });
  return end < 0 ? path : path.slice(0, end);
}

const DAY = String.raw`(19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d[-/.][0-3]?\d[-/.](19|20)\d\d`;
const CLOCK = String.raw`[0-2]?\d:[0-5]\d(:[0-5]\d(\.\d{1,6})?)?(Z|[+-]\d\d:?\d\d|[ap]m)?`;
const NAMES =
  "Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?|Oct(ober)?|(Nov|Dec)(ember)?|(Mon|Tues?|Wed(nes)?|Thu(rs)?|Fri|Sat(ur)?|Sun)(day)?|[ap]m";
/** Three digits count turns and tokens; a longer number may be a PIN or an account. */
const SMALL = String.raw`\d{1,3}(/\d{1,3}|st|nd|rd|th|m?s|[mhk])?|(19|20)\d\d`;
const DATE_OR_COUNT = new RegExp(`^((${DAY})(T${CLOCK})?|${CLOCK}|${NAMES}|${SMALL})$`, "i");
/** As many words as in "Sat Jan 02 2027 11:59:58 PM". */
const MOST_DATE_WORDS = 6;

/** Longer runs of invisible characters can spell something. */
const BLANK = /^[\s\p{Z}\p{Cf}\p{M}]{0,8}$/u;
/** What providers accept as a tool's name. */
const TOOL_NAMES = /^[\w.:-]{1,64}(, [\w.:-]{1,64})*$/;

/** The words of providers' settings and error messages. */
const API_WORDS = words(`
  a above access account adaptive after again all allowed already also an and another any api are as at auto available
  bad balance be been before billing block blocks body bound breakpoint breakpoints budget but by cache cached
  cache_control cachepoint caching can cannot capacity changed check come conversation could credit credits current
  default deployment did different disabled do does empty enabled ephemeral error exceeded exceeds exist expected extra
  failed false fast field fields flex for format found from has have high if in incorrect inputs insufficient internal
  invalid is it json_object json_schema key large last later length limit limited long low many max maximum may
  medium message minimal minute missing mode model modified more must no none not note of off on one only or order
  overloaded parameter per permission permitted plan please prefix present priority processed prompt_cache_breakpoint
  prompt_cache_key prompt_cache_options prompt_cache_retention provided quota rate reached request requested requests
  required retry server service set should standard support supported than that the this time timeout to token tokens
  too tool true try ttl unauthorized unavailable unknown unrecognized unsupported use valid value was when while with
  without xhigh you your budget_tokens effort in_memory ultrafast remaining total`);
/** Token limits have up to seven digits, but so may a secret; indexes and lifetimes are short. */
const isApiWord = (word: string) =>
  API_WORDS.has(word.toLowerCase()) || FORMAT_KEYS.has(word) || /^\d{1,3}[mh]?$/.test(word);

/** The text with all but the known words left out. A run that holds one unknown word goes whole. */
const knownWords = (text: string): string =>
  text
    .replace(/[^\s,{}]+/g, (run) =>
      /^[\w.:;"'`()[\]=]+$/.test(run) && run.match(/\w+/g)?.every(isApiWord) ? run : "…",
    )
    .replace(/…([\s,]+…)+/g, "…");

/** What may be shown of a captured text, if anything. */
export function harmlessPart(text: string, is: Captured["is"]): string | undefined {
  if (BLANK.test(text) || (is === "tool-names" && TOOL_NAMES.test(text))) return text;
  if (is === "error" || is === "setting") return knownWords(text);
  const parts = is === "volatile" ? text.trim().split(/[\s,]+/) : [];
  return parts.length && parts.length <= MOST_DATE_WORDS && parts.every((part) => DATE_OR_COUNT.test(part))
    ? text
    : undefined;
}

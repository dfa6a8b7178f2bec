import { CUT, skipSpace, stringEnd } from "../../core/common/json/scan.ts";
import type { Secret } from "./in-text.ts";

/** Fields that hold a credential wherever they stand. */
export const CREDENTIAL_NAME =
  /api[_-]?key|secret(?!ar)|passw|credential|authori[sz]ation|(?:access|auth|refresh|session|bearer|api|id)[_-]?token$|(?:access|private)[_-]?key|byok|keyvaults|cookies?$/i;
/** Names too common to distrust inside a prompt, such as a tool argument called `key`. */
export const SETTING_NAME = /(?<!cache_?)keys?$|token$|(^|[_-])(auth|jwt|pwd)$|accesscode/i;
const TOOLS = /^(tools|toolConfig)$/;
const CONVERSATION = /^(messages|input|contents|system|output|choices|candidates|content|delta)$/;
const FIELD = String.raw`(?:(?:key|secret|passw|credential|auth|byok|accesscode)[\w-]{0,40}|token|headers|cookies?|jwt|pwd)"\s*:`;
/** Prose is quickest searched for a key's end, and an event stream, which is nearly all keys, for the words. */
const [FIELD_IN_PROSE, FIELD_IN_STREAM] = [new RegExp(`"\\s*:(?<=${FIELD})`, "i"), new RegExp(FIELD, "i")];

interface Place {
  secret: boolean;
  within: "settings" | "tools" | "conversation" | "schema";
}

function enter({ secret, within }: Place, key: string): Place {
  const named =
    (within !== "schema" && CREDENTIAL_NAME.test(key)) ||
    (within === "settings" && SETTING_NAME.test(key)) ||
    // In a conversation, "headers" are as likely to be a table's.
    ((within === "settings" || within === "tools") && /headers$/i.test(key));
  if (within !== "settings") return { secret: secret || named, within: key === "properties" ? "schema" : within };
  return {
    secret: secret || named,
    within: TOOLS.test(key) ? "tools" : CONVERSATION.test(key) ? "conversation" : within,
  };
}

/** The strings that stand under a credential's name. */
export function secretsInFields(json: string, key: string): Secret[] {
  const top = enter({ secret: false, within: "settings" }, key);
  if (!top.secret && !(/^(data|event):/.test(json) ? FIELD_IN_STREAM : FIELD_IN_PROSE).test(json)) return [];
  const open: Place[] = [];
  const secrets: Secret[] = [];
  let here = top;
  for (let at = 0; at < json.length; at++) {
    const mark = json[at];
    if (mark === "{" || mark === "[") open.push(here);
    else if (mark === "}" || mark === "]") here = open.pop() ?? top;
    else if (mark === '"') {
      const end = closingQuote(json, at + 1);
      const value = json.slice(at + 1, end);
      if (json[skipSpace(json, end + 1)] === ":") here = enter(open.at(-1) ?? top, value);
      else if (here.secret) secrets.push({ start: at + 1, end, value });
      at = end;
    }
  }
  return secrets;
}

export function closingQuote(json: string, from: number): number {
  const end = stringEnd(json, from - 1);
  return end === CUT ? json.length : end - 1;
}

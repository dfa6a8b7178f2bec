import { fingerprint } from "./common/hash.ts";
import { CUT, skipSpace, stringEnd } from "./common/json/scan.ts";
import { utf8Length } from "./common/text.ts";
import type { Headers } from "./contract/exchange.ts";

/** Headers that choose a cache. An app may use the same value to sign in, so only a fingerprint is kept. */
export const ROUTING_HEADERS = ["x-session-affinity", "x-session-id", "session_id", "x-grok-conv-id"];

const KEPT_HEADER =
  /^(content-type|date|retry-after|(x-)?request-id|anthropic-(version|beta)|openai-(beta|processing-ms)|(x|anthropic)-ratelimit-[\w-]+|x-litellm-(model-id|response-cost)|msh-usage-[\w-]+|x-dashscope-session-cache|x-vercel-ai-(ui-message|data)-stream|ai-language-model-id)$/;
const KEPT_QUERY = new Set(["alt", "api-version", "beta", "t", "v"]);

/** Fields that hold a credential wherever they stand. */
const CREDENTIAL_FIELD =
  /api[_-]?key|secret|passw|credential|authori[sz]ation|(access|auth|refresh|session|bearer|api|id)[_-]?token$|(access|private)[_-]?key|byok|keyvaults|headers$|cookies?$/i;
/** Names too common to distrust inside a prompt, such as a tool argument called `key`. */
const SETTING_FIELD = /(?<!cache_?)keys?$|token$|(^|[_-])(auth|jwt|pwd)$|accesscode/i;
const PROMPT_FIELD = /^(messages|input|contents|system|tools|toolConfig|output|choices|candidates|content|delta)$/;
// It starts at the quote, which is quick to search for, and looks back from there.
const MAY_NAME_FIELD =
  /"\s*:(?<=(key|secret|passw|credential|auth|token|byok|headers|cookie|jwt|pwd|accesscode)[\w-]{0,40}"\s*:)/i;

/** Keys known by their shape. The group is the part to hide. */
const KEY_SHAPES = [
  /(?:sk|xai|pplx|csk|nvapi|glpat|xox[abprs])-([\w-]{20,})/,
  /(?:gsk|hf|gh[opsur]|github_pat|[sr]k_live|[sr]k_test|vck|fw|r8)_(\w{20,})/,
  /(?:AIza|ya29\.)([\w-]{35,})/,
  /A[KS]IA([A-Z0-9]{16})\b/,
  /eyJ([\w-]{8,4000}\.eyJ[\w-]+\.[\w-]+)/,
  /Bearer ([\w.~+/=*-]{20,})/,
  /[Aa]uthorization(?:\\?["'])?: ?(?:\\?["'])?(?:Basic|Token) ([\w+/=*-]{8,})/,
  /PRIVATE KEY-----((?:[A-Za-z0-9+/=\s]|\\+[nr]){40,8000})/,
];
const URL_SECRETS = [
  /(?:[?&;]|\\u0026)(?:X-(?:Amz|Goog)-(?:Signature|Credential|Security-Token)|[Ss]ignature|sig|token|access_token|key|api[_-]?[kK]ey)=([\w.~%+/=*-]{6,})/,
  /:\/\/[\w.%-]{1,64}:([\w.~%!$+*-]{1,256})@/,
];
const anyOf = (patterns: RegExp[]) => patterns.map((pattern) => pattern.source).join("|");
// A key starts a word, or follows an escaped line break.
const SECRET_TEXT = new RegExp(`(?:\\b|\\\\[nrt])(?:${anyOf(KEY_SHAPES)})|${anyOf(URL_SECRETS)}`, "g");

const PERSONAL_TEXT =
  /[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63})+|(?:\/(?:Users|home|root|private|var\/folders)\/|\b[A-Z]:\\)[^\s"'`<>)]+/gi;

const MASKED = /^\w{0,4}\*+$/;

/** As many bytes as the secret. A long one keeps a fingerprint, so that a change in it still shows. */
function mask(secret: string, fingerprintFrom: number): string {
  if (MASKED.test(secret)) return secret;
  return (secret.length >= fingerprintFrom ? fingerprint(secret, 4) : "").padEnd(utf8Length(secret), "*");
}

function maskKeys(text: string): string {
  return text.replace(SECRET_TEXT, (match: string, ...groups: (string | undefined)[]) => {
    const secret = groups.find((group) => group !== undefined) ?? "";
    const at = match.lastIndexOf(secret);
    const mayBeShort = match.endsWith("@");
    return match.slice(0, at) + mask(secret, mayBeShort ? 16 : 6) + match.slice(at + secret.length);
  });
}

/**
 * Masks credentials in JSON, or in any fragment of it, at equal length so that offsets hold.
 * `within` is the top-level key that the fragment stands under; `known` are this call's own credentials.
 */
export function maskCredentials(json: string, known: string[], within = ""): string {
  const fields = MAY_NAME_FIELD.test(json) || CREDENTIAL_FIELD.test(within) || SETTING_FIELD.test(within);
  const masked = maskKeys(fields ? maskFields(json, within) : json);
  return known.reduce((text, secret) => text.replaceAll(secret, mask(secret, 16)), masked);
}

interface Place {
  secret: boolean;
  inPrompt: boolean;
  inSchema: boolean;
}

function enter({ secret, inPrompt, inSchema }: Place, key: string): Place {
  return {
    secret: secret || (!inSchema && (CREDENTIAL_FIELD.test(key) || (!inPrompt && SETTING_FIELD.test(key)))),
    inPrompt: inPrompt || PROMPT_FIELD.test(key),
    inSchema: inSchema || (key === "properties" && inPrompt),
  };
}

function maskFields(json: string, within: string): string {
  const top = enter({ secret: false, inPrompt: false, inSchema: false }, within);
  const open: Place[] = [];
  let here = top;
  let masked = "";
  let copied = 0;
  for (let at = 0; at < json.length; at++) {
    const mark = json[at];
    if (mark === "{" || mark === "[") open.push(here);
    else if (mark === "}" || mark === "]") here = open.pop() ?? top;
    else if (mark === '"') {
      const end = stringEnd(json, at);
      const close = end === CUT ? json.length : end - 1;
      const text = json.slice(at + 1, close);
      if (json[skipSpace(json, close + 1)] === ":") here = enter(open.at(-1) ?? top, text);
      else if (here.secret) {
        masked += json.slice(copied, at + 1) + mask(text, 16);
        copied = close;
      }
      at = close;
    }
  }
  return masked + json.slice(copied);
}

/** For text that leaves the machine: also hides e-mail addresses and local paths. The length stays the same. */
export const maskForSharing = (text: string): string =>
  maskKeys(text)
    .replace(
      /((?:[_-]key|apikey|secret|password|passwd|token)\w{0,20}["']?\s{0,3}[:=]\s{0,3}["']?)([\w.~+/=!@#$%^&-]{8,})/gi,
      hideValue,
    )
    .replace(/(\bcookie["']?: ?["']?)(\S+=[^\n"']+)/gi, hideValue)
    .replace(PERSONAL_TEXT, (match) => "*".repeat(match.length));

const hideValue = (_match: string, name: string, value: string) => name + "*".repeat(value.length);

export function keepHeaders(headers: Headers): Headers {
  const kept: Headers = {};
  for (const [name, value] of Object.entries(headers)) {
    if (KEPT_HEADER.test(name)) kept[name] = value;
    else if (ROUTING_HEADERS.includes(name)) kept[name] = /^#\w{8}$/.test(value) ? value : `#${fingerprint(value, 8)}`;
  }
  return kept;
}

/** The credentials that a call carries in its headers and query, to be masked wherever they are repeated. */
export function credentialsOf(headers: Headers, url: URL): string[] {
  return [...Object.entries(headers), ...url.searchParams]
    .filter(([name]) => CREDENTIAL_FIELD.test(name) || SETTING_FIELD.test(name))
    .map(([, value]) => value.replace(/^\w+ /, ""))
    .filter((value) => /^[\w.~+/=:-]{16,}$/.test(value) && /\d/.test(value));
}

export function keepUrl(url: URL): string {
  const query = [...url.searchParams].filter(([name, value]) => KEPT_QUERY.has(name) && value.length < 24);
  return `${url.protocol}//${url.host}${maskKeys(url.pathname)}${query.length ? `?${new URLSearchParams(query)}` : ""}`;
}

import { fingerprint } from "./common/hash.ts";
import { CUT, skipSpace, stringEnd } from "./common/json/scan.ts";
import { getOrAdd } from "./common/lists.ts";
import { utf8Length } from "./common/measure.ts";
import type { Headers } from "./contract/exchange.ts";
import { ACCOUNT_HEADER, ROUTING_HEADERS } from "./providers/rules.ts";

const KEPT_HEADER =
  /^(content-type|date|retry-after|(x-)?request-id|anthropic-(version|beta)|openai-(beta|processing-ms)|(x|anthropic)-ratelimit-[\w-]+|x-litellm-(model-id|response-cost)|x-amzn-bedrock-\w+-token-count|msh-usage-[\w-]+|x-dashscope-session-cache|x-vercel-ai-(ui-message|data)-stream|ai-language-model-id)$/;
const KEPT_QUERY = new Set(["alt", "api-version", "beta", "t", "v"]);

/** Fields that hold a credential wherever they stand. */
const CREDENTIAL_NAME =
  /api[_-]?key|secret(?!ar)|passw|credential|authori[sz]ation|(?:access|auth|refresh|session|bearer|api|id)[_-]?token$|(?:access|private)[_-]?key|byok|keyvaults|cookies?$/i;
/** Names too common to distrust inside a prompt, such as a tool argument called `key`. */
const SETTING_NAME = /(?<!cache_?)keys?$|token$|(^|[_-])(auth|jwt|pwd)$|accesscode/i;
const TOOLS = /^(tools|toolConfig)$/;
const CONVERSATION = /^(messages|input|contents|system|output|choices|candidates|content|delta)$/;
// It starts at the quote, which is quick to search for, and looks back from there.
const MAY_NAME_FIELD =
  /"\s*:(?<=((key|secret|passw|credential|auth|byok|accesscode)[\w-]{0,40}|token|headers|cookies?|jwt|pwd)"\s*:)/i;

/** Keys known by their shape. The group is the part to hide. */
const KEY_SHAPES = [
  /(?:sk|xai|pplx|csk|nvapi|glpat|xox[abprs])-([\w-]{20,})/,
  /(?:gsk|hf|gh[opsur]|github_pat|[sr]k_live|[sr]k_test|vck|fw|r8)_(\w{20,})/,
  /(?:AIza|ya29\.)([\w-]{35,})/,
  /A[KS]IA([A-Z0-9]{16})\b/,
  /eyJ([\w-]{8,4000}\.eyJ[\w-]+(?:\.[\w-]+|$)|[\w-]{300,4000}$)/,
  /Bearer ([\w.~+/=*-]{20,})/,
  /[Aa]uthorization["']?: ?["']?(?:Basic|Token) ([\w+/=*-]{8,})/,
  /PRIVATE KEY-----([A-Za-z0-9+/=\s]{40,8000})/,
];
/** A key starts a word, which a colour code or a percent escape may stand right before. */
const WORD_START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\[[\d;]{0,16}[A-Za-z]|%[\dA-F]{2}))`;
const NAME =
  "password|passwd|secret|api[_-]?key|(?:access|private|secret)[_-]?key|(?:access|auth|refresh|session|api)[_-]?token";
/** Credentials known by what stands before them: in a URL, as a quoted value in any notation, or in an environment file. */
const LABELLED = [
  /[?&;](?:X-(?:Amz|Goog)-(?:Signature|Credential|Security-Token)|signature|sig|token|access_token|key|api[_-]?key)=([\w.~%+/=*-]{6,})/,
  /:\/\/[\w.%-]{0,64}:([^\s"/@]{1,256})@/,
  new RegExp(
    String.raw`(?:${NAME})["']?\s{0,3}[:=]\s{0,3}(?:"((?:[^"\\\n]|\\.){1,4000})(?:"|\\?$)|'([^'"\n]{1,4000})(?:'|$))`,
  ),
  new RegExp(String.raw`(?:${NAME})=([^\s"'&;()<>\\]{6,})(?![^\s"'&;\\])`),
];
const anyOf = (patterns: RegExp[]) => patterns.map((pattern) => pattern.source).join("|");
const SECRET_TEXT = [new RegExp(`${WORD_START}(?:${anyOf(KEY_SHAPES)})`, "dg"), new RegExp(anyOf(LABELLED), "dgi")];

/** Every secret above has one of these, however its punctuation is escaped. Each starts at a mark that is quick to search for. */
const SIGN = new RegExp(
  anyOf([
    /-(?<=(?:sk|xai|pplx|nvapi|glpat|xox.|KEY)-)(?:[\w-]{20}|----)/,
    /_(?<=(?:gsk|hf|gh.|pat|live|test|vck|fw|r8)_)\w{20}/,
    /AIza|ya29\.|A[KS]IA|eyJ|Bearer /,
    /@(?<=:[^\s"/@]{1,1024}@)/,
    /\\u00[2-7]/,
  ]),
);
const LABEL_SIGN =
  /[:=](?<=(?:key|token|secret|passw(?:or)?d|authorization|sig|signature|credential)(?:[\\"'\s]|\\[fnrt]|\\u\w{4})*.)/i;

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
/** A body holds JSON in strings, such as arguments, and those hold it in turn, such as a file that was read. */
const MOST_LEVELS = 4;

interface Secret {
  start: number;
  end: number;
  /** As it reads with its escapes undone, so that their spelling makes no difference. */
  value: string;
}

/** Looks at the text as a model would read it, one level of escapes at a time. */
function secretsInText(text: string, level = 0): Secret[] {
  if (!level && !SIGN.test(text) && !LABEL_SIGN.test(text)) return [];
  const plain = level < MOST_LEVELS ? text.replace(ESCAPE, (spelled) => JSON.parse(`"${spelled}"`)) : text;
  // Below the last level, only a quoted value is surer with its escapes in place.
  const found = SECRET_TEXT.slice(plain === text ? 0 : 1).flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ indices = [] }) => {
      const [start, end] = indices.findLast(Boolean) ?? [0, 0];
      return plain === text || text[start - 1] === '"' ? { start, end, value: text.slice(start, end) } : [];
    }),
  );
  if (plain === text) return found;
  const inner = secretsInText(plain, level + 1);
  const escapes = inner.length ? [...text.matchAll(ESCAPE)] : [];
  const spelledAt = (offset: number) =>
    escapes.reduce((at, { 0: spelled, index }) => (index < at ? at + spelled.length - 1 : at), offset);
  return [...found, ...inner.map(({ start, end, value }) => ({ start: spelledAt(start), end: spelledAt(end), value }))];
}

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
function secretsInFields(json: string, key: string): Secret[] {
  const top = enter({ secret: false, within: "settings" }, key);
  if (!top.secret && !MAY_NAME_FIELD.test(json)) return [];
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

function closingQuote(json: string, from: number): number {
  const end = stringEnd(json, from - 1);
  return end === CUT ? json.length : end - 1;
}

const MASKED = /^\w{0,4}\*+$/;
/** A fingerprint of anything shorter could be undone by trying every password. */
const UNGUESSABLE_LENGTH = 16;

/** The short secrets of one session, numbered as they come. A number shows a change and tells nothing else. */
export type SecretNumbers = Map<string, number>;

/** As many bytes as the secret, starting with a mark that differs for each secret. */
function mask(value: string, bytes: number, numbers: SecretNumbers): string {
  const mark =
    value.length >= UNGUESSABLE_LENGTH
      ? fingerprint(value, 4)
      : getOrAdd(numbers, value, () => numbers.size).toString(36);
  return mark.slice(-bytes).padEnd(bytes, "*");
}

/**
 * Masks credentials in JSON, or in any fragment of it, at equal length so that offsets hold.
 * `key` is the top-level key that the fragment stands under; `known` are this call's own credentials.
 */
export const maskCredentials = (json: string, known: string[], key = "", numbers: SecretNumbers = new Map()): string =>
  hide(json, [...secretsInFields(json, key), ...secretsInText(json)], known, numbers);

/** The same for a stretch that may begin inside a string, where fields cannot be told. */
export const maskText = (text: string, known: string[], numbers: SecretNumbers): string =>
  hide(text, secretsInText(text), known, numbers);

export const hasSecretField = (json: string, key: string): boolean => secretsInFields(json, key).length > 0;

export const hasSecretText = (text: string, known: string[]): boolean =>
  secretsInText(text).length > 0 || known.some((secret) => text.includes(secret));

function hide(json: string, secrets: Secret[], known: string[], numbers: SecretNumbers): string {
  secrets.sort((a, b) => a.start - b.start || b.end - a.end);
  let masked = "";
  let copied = 0;
  for (const secret of secrets) {
    const start = Math.max(secret.start, copied);
    // A value whose own quote is missing must not run past the string that holds it.
    const spelled = json.slice(start, Math.min(secret.end, closingQuote(json, start)));
    if (!spelled) continue;
    masked +=
      json.slice(copied, start) + (MASKED.test(spelled) ? spelled : mask(secret.value, utf8Length(spelled), numbers));
    copied = start + spelled.length;
  }
  return known.reduce(
    (text, secret) => text.replaceAll(secret, mask(secret, secret.length, numbers)),
    masked + json.slice(copied),
  );
}

export function keepHeaders(headers: Headers): Headers {
  const kept: Headers = {};
  for (const [name, value] of Object.entries(headers)) {
    if (KEPT_HEADER.test(name)) kept[name] = value;
    else if (ROUTING_HEADERS.includes(name)) kept[name] = /^#\w{8}$/.test(value) ? value : `#${fingerprint(value, 8)}`;
  }
  const account = accountOf(headers);
  return account ? { ...kept, [ACCOUNT_HEADER]: account } : kept;
}

const ACCOUNT_IDS = [
  "chatgpt-account-id",
  "openai-organization",
  "openai-project",
  "anthropic-organization-id",
  "anthropic-workspace-id",
  "x-goog-user-project",
];
const KEY_HEADERS = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];
/** These are renewed by themselves, and a new one is no new account. */
const SHORT_LIVED = /^Bearer (eyJ|ya29\.)|^Basic |^AWS4-/;
/** A key with fewer characters could be found from its fingerprint. */
const SHORTEST_KEY = 20;

/** Four characters that tell one account from another: from its ids, or else from the key. */
function accountOf(headers: Headers): string | undefined {
  if (/^\w{4}$/.test(headers[ACCOUNT_HEADER] ?? "")) return headers[ACCOUNT_HEADER];
  const ids = ACCOUNT_IDS.flatMap((name) => headers[name] ?? []).join();
  const key = KEY_HEADERS.map((name) => headers[name] ?? "").find(
    (value) => value.length >= SHORTEST_KEY && !SHORT_LIVED.test(value),
  );
  return ids || key ? fingerprint(ids || (key ?? ""), 4) : undefined;
}

/** The credentials that a call carries in its headers and query, to be masked wherever they are repeated. */
export function credentialsOf(headers: Headers, url: URL): string[] {
  return [...Object.entries(headers), ...url.searchParams]
    .filter(([name]) => CREDENTIAL_NAME.test(name) || SETTING_NAME.test(name))
    .map(([, value]) => value.replace(/^\w+ /, ""))
    .filter((value) => /^[\w.~+/=:-]{16,}$/.test(value) && /\d/.test(value));
}

export function keepUrl(url: URL): string {
  const query = [...url.searchParams].filter(([name, value]) => KEPT_QUERY.has(name) && value.length < 24);
  return `${url.protocol}//${url.host}${maskCredentials(url.pathname, [])}${query.length ? `?${new URLSearchParams(query)}` : ""}`;
}

import { fingerprint } from "../../core/common/hash.ts";
import { flatMap } from "../../core/common/lists.ts";
import type { Headers } from "../../core/contract/exchange.ts";
import { ACCOUNT_HEADER, ROUTING_HEADERS } from "../../core/providers/rules.ts";
import { CREDENTIAL_NAME, SETTING_NAME } from "./in-fields.ts";
import { maskCredentials } from "./mask.ts";

const KEPT_HEADER =
  /^(content-type|date|retry-after|(x-)?request-id|anthropic-(version|beta)|openai-(beta|processing-ms)|(x|anthropic)-ratelimit-[\w-]+|x-litellm-(model-id|response-cost)|x-amzn-bedrock-\w+-token-count|msh-usage-[\w-]+|x-dashscope-session-cache|x-vercel-ai-(ui-message|data)-stream|ai-language-model-id)$/;
const KEPT_QUERY = new Set(["alt", "api-version", "beta", "t", "v"]);

/** `key` is one that the address carries. */
export function keepHeaders(headers: Headers, key?: string): Headers {
  const kept: Headers = {};
  for (const [name, value] of Object.entries(headers)) {
    if (KEPT_HEADER.test(name)) kept[name] = value;
    else if (ROUTING_HEADERS.includes(name)) kept[name] = /^#\w{8}$/.test(value) ? value : `#${fingerprint(value, 8)}`;
  }
  const account = accountOf(key ? { ...headers, "x-goog-api-key": key } : headers);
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
  const ids = flatMap(ACCOUNT_IDS, (name) => headers[name] ?? []).join();
  const key = KEY_HEADERS.map((name) => headers[name] ?? "").find(
    (value) => value.length >= SHORTEST_KEY && !SHORT_LIVED.test(value),
  );
  return ids || key ? fingerprint(ids || (key ?? ""), 4) : undefined;
}

/** The credentials that a call carries in its headers and query, to be masked wherever they are repeated. */
export function credentialsOf(fields: [name: string, value: string][]): string[] {
  return fields
    .filter(([name]) => CREDENTIAL_NAME.test(name) || SETTING_NAME.test(name))
    .map(([, value]) => value.replace(/^\w+ /, ""))
    .filter((value) => /^[\w.~+/=:-]{16,}$/.test(value) && /\d/.test(value));
}

export function keepUrl(url: URL): string {
  const query = [...url.searchParams].filter(([name, value]) => KEPT_QUERY.has(name) && value.length < 24);
  return `${url.protocol}//${url.host}${maskCredentials(url.pathname, [])}${query.length ? `?${new URLSearchParams(query)}` : ""}`;
}

/** Some proxies take a token as a step of the path. A step that names a model or an object is none. */
const RANDOM_STEP =
  /(?<!\/(?:models?|deployments|responses|cachedContents|projects))\/(?=[\w-]*\d)(?=[\w-]*[a-z])([\w-]{24,})(?=[/?]|$)/gi;

/** The address of a call. */
export const keepCallUrl = (url: URL): string =>
  keepUrl(url).replace(RANDOM_STEP, (_, step: string) => `/${fingerprint(step, 4)}****`);

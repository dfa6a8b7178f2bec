import type { BlockView } from "../contract/views.ts";

/** How one provider's cache behaves for one model. */
export interface Rules {
  /** For sentences. */
  provider: string;
  /** Whether entries end only at breakpoints, or wherever a prompt has been. */
  entries: "breakpoints" | "anywhere";
  /** Tokens. */
  minimum: number;
  /** Whether the provider states that minimum. */
  minimumKnown: boolean;
  /** Reads are rounded down to a multiple of this. */
  granularity: number;
  /** How far a healthy read may fall short: tokens, or below 1 a share. */
  shortfall: number;
  /** Idle time after which an entry may be gone, from the start of its last use; null where none is published. */
  lifetimeMs: number | null;
  /** Whether entries do go at that time, rather than some time after it. */
  punctual: boolean;
  /** The lifetime is only the most that an entry lives, so no time of expiry can be shown. */
  lifetimeIsCeiling?: boolean;
  /** `field` asks for it on a whole request. Without one, each breakpoint does, by its `ttl`. */
  longLifetime?: { ms: number; name: string; ttl: string; field?: string };
  breakpoints?: Breakpoints;
  settings: SettingRule[];
  /** By path: the value that equals leaving a setting out, where this model has its own. */
  usual: Record<string, string>;
  /** A body field, and the value that turns caching off. */
  offSwitch?: [path: string, value: unknown];
  /** Fields and headers that choose or partition the cache. */
  routingKeys: string[];
  /** Those that may, so they are blamed only when nothing else explains a miss. */
  possibleRoutingKeys: string[];
  /** The key that the host asks for. `decides`: with it, requests are sure to meet their cache. */
  wantsKey?: { path: string; decides: boolean };
  /** The body field that tells a gateway which hosts to use, in order. */
  upstreamField?: string;
  /** Above this rate for one prefix and key, requests spill to other machines. */
  requestsPerMinute?: number;
  rateLimitCounts?: "all" | "unread";
  /** A cache count is left out when it is zero. */
  omitsZero?: boolean;
  /** The provider drops earlier reasoning from the prompt when a new user turn arrives. */
  stripsReasoning?: boolean;
  /** The field and value that make it keep reasoning, on models that may strip it. */
  keepReasoning?: [path: string, value: unknown];
  /** Images or citations, anywhere in a prompt, change how all of it is rendered. */
  rendersFeatures?: boolean;
  /** The cache holds what the model answered, too. */
  keepsAnswer?: boolean;
  /** Some of these models cache only what is marked. */
  mayNeedMarkers?: boolean;
  /** A marker makes the host store the prefix up to it once, in place of its automatic cache. */
  markerPins?: boolean;
  /** A prefix that two prompts share is stored only once the second has been seen. */
  sharesLate?: boolean;
  /** After a turn that adds fewer tokens than this, as many are processed again. */
  reprocessedTail?: number;
  /** How to vary the tools without a miss. */
  toolAdvice?: string;
  /** How to change the effort without a miss. */
  effortAdvice?: string;
  /** What to try when nothing explains a miss. */
  nextStep: string;
  /** Replayed thinking is refused after any change before it. */
  bindsThinking?: boolean;
  /** A user's message right after a tool's result is refused. */
  refusesUserAfterResult?: boolean;
  /** Tokens that a prompt can be let grow to without fear of the context limit. */
  roomFor: number;
  /** A first system block that the provider keeps out of the prefix. */
  unreadStart?: RegExp;
}

export interface Breakpoints {
  /** How the request spells one. */
  name: string;
  most: number;
  /** The kinds of block that can carry one. */
  on: (BlockView["kind"] | "answer")[];
  /** How many positions a breakpoint looks back, its own included. */
  lookback: number;
  position: "block" | "block-or-tool-run" | "turn";
  /** One field at the top of the body can stand for one at the end. */
  topLevel?: boolean;
  /** The provider puts one at the end unless told not to. */
  implicit?: boolean;
}

/** A request setting that is part of the cache's identity. */
export interface SettingRule {
  /** Its dotted path in each format that has it; `header:` names a header. */
  paths: string[];
  /** The first level that a change loses. */
  level: BlockView["section"];
  /** Its effect is not documented, so it is blamed only when nothing else explains a miss. */
  doubtful?: boolean;
  /** A change empties the cache, so that going back finds nothing either. */
  flushes?: boolean;
  /** Stating this equals leaving it out. */
  usual?: string;
}

/** Who says a note that is sent last and is not repeated. */
export const tailRole = ({ breakpoints }: Rules): string => (breakpoints?.implicit ? "developer" : "user");

/** How to ask for the long lifetime. */
export const longLifetimeAdvice = ({ ttl, field }: NonNullable<Rules["longLifetime"]>): string =>
  field ? `set ${field} to "${ttl}"` : `add ttl: "${ttl}" to each breakpoint`;

export const routingKeyName = ({ wantsKey }: Rules): string | undefined => wantsKey?.path.replace("header:", "");

export const routingKeyAdvice = (rules: Rules): string =>
  `Send ${routingKeyName(rules)}, with one value for each conversation.`;

/** Headers that choose a cache. An app may use the same value to sign in, so only a fingerprint is kept. */
export const ROUTING_HEADERS = ["x-session-affinity", "x-session-id", "session_id", "x-grok-conv-id"];

/** Under this name, capture keeps a fingerprint of the key or account. */
export const ACCOUNT_HEADER = "x-coldbyte-account";

export const keepReasoningAdvice = ({ keepReasoning }: Rules): string =>
  keepReasoning
    ? `Set ${keepReasoning[0]} to ${keepReasoning[1]}, where the model takes it, so that earlier reasoning stays in the prompt.`
    : "Use a model or template that keeps reasoning across turns, or accept one miss for each user turn.";

/** No provider writes more entries for one request. */
export const MOST_WRITES = 4;

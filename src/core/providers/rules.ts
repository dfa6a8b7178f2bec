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
  /** A body field that turns caching off when it is false. */
  offSwitch?: string;
  /** Body fields that choose or partition the cache. */
  routingKeys: string[];
  /** The body field that tells a gateway which hosts to use, in order. */
  upstreamField?: string;
  /** Above this rate for one prefix and key, requests spill to other machines. */
  requestsPerMinute?: number;
  rateLimitCounts?: "all" | "unread";
  /** A cache count is left out when it is zero. */
  omitsZero?: boolean;
  /** The provider drops earlier reasoning from the prompt when a new user turn arrives. */
  stripsReasoning?: boolean;
  /** Replayed thinking is refused after any change before it. */
  bindsThinking?: boolean;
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
  /** Stating this equals leaving it out. */
  usual?: string;
}

/** Who says a note that is sent last and is not repeated. */
export const tailRole = ({ breakpoints }: Rules): string => (breakpoints?.implicit ? "developer" : "user");

/** How to ask for the long lifetime. */
export const longLifetimeAdvice = ({ ttl, field }: NonNullable<Rules["longLifetime"]>): string =>
  field ? `set ${field} to "${ttl}"` : `add ttl: "${ttl}" to each breakpoint`;

/** Headers that choose a cache. An app may use the same value to sign in, so only a fingerprint is kept. */
export const ROUTING_HEADERS = ["x-session-affinity", "x-session-id", "session_id", "x-grok-conv-id"];

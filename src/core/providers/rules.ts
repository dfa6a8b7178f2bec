import type { Section } from "../read/prompt/prompt.ts";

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
  longLifetime?: { ms: number; name: string; how: string };
  breakpoints?: Breakpoints;
  settings: SettingRule[];
  /** A body field that turns caching off when it is false. */
  offSwitch?: string;
  /** Body fields that choose or partition the cache. */
  routingKeys: string[];
  /** Above this rate for one prefix and key, requests spill to other machines. */
  requestsPerMinute?: number;
  rateLimitCounts?: "all" | "unread";
  /** A cache count is left out when it is zero. */
  omitsZero?: boolean;
  /** The provider drops earlier reasoning from the prompt when a new user turn arrives. */
  stripsReasoning?: boolean;
  /** A first system block that the provider keeps out of the prefix. */
  unreadStart?: RegExp;
}

export interface Breakpoints {
  /** How the request spells one. */
  name: string;
  most: number;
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
  level: Section;
  /** Its effect is not documented, so it is blamed only when nothing else explains a miss. */
  doubtful?: boolean;
  /** Stating this equals leaving it out. */
  usual?: string;
}

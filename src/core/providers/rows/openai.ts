import type { Breakpoints, Rules, SettingRule } from "../rules.ts";
import { EFFORT, FORMAT } from "./general.ts";
import type { Row, Target } from "./row.ts";
import { both, HOUR, host, isResponses, MINUTE, minimum, model } from "./row.ts";

const GPT_BREAKPOINT: Breakpoints = {
  name: "prompt_cache_breakpoint",
  most: Number.POSITIVE_INFINITY,
  lookback: 1,
  position: "block",
  on: ["text", "result", "media"],
};

const OPENAI_SETTINGS: SettingRule[] = [
  { paths: EFFORT, level: "tools" },
  { paths: FORMAT, level: "tools", usual: '{"type":"text"}' },
  { paths: ["text.verbosity", "verbosity"], level: "tools", usual: "medium" },
  { paths: ["parallel_tool_calls"], level: "tools", usual: "true" },
  { paths: ["context_management"], level: "tools" },
  { paths: ["service_tier"], level: "tools", usual: "auto" },
];

const IN_MEMORY: Partial<Rules> = {
  lifetimeMs: 5 * MINUTE,
  longLifetime: { ms: 30 * MINUTE, name: "extended", ttl: "24h", field: "prompt_cache_retention" },
};

export const GPT_WITH_BREAKPOINTS = /gpt-(5-([6-9]|[1-9]\d)(?!\d)|[6-9])/;
const isOpenAi = (target: Target) =>
  /(^|[/-])(gpt-\d|chatgpt-|o[1-9](-|$))/.test(target.model) ||
  /((^|\.)api\.openai|\.openai\.azure)\.com$/.test(target.host);
const isAzure = host(/azure/);

export const OPENAI: Row[] = [
  [
    isOpenAi,
    {
      provider: "OpenAI",
      ...minimum(1024),
      granularity: 128,
      shortfall: 768,
      lifetimeMs: 5 * MINUTE,
      settings: OPENAI_SETTINGS,
      requestsPerMinute: 15,
      possibleRoutingKeys: ["user"],
      wantsKey: { path: "prompt_cache_key", decides: false },
      toolAdvice: "narrow them with tool_choice: allowed_tools",
      nextStep:
        "Send one prompt_cache_key for the requests that share this prefix, if you do not yet. OpenAI's cache is kept on each machine, and a request now and then reaches another.",
    },
  ],
  [model(/gpt-(4-1|5)/), { lifetimeMs: 30 * MINUTE }],
  [
    both(isAzure, model(/gpt-(4-1|5(?!-5))/), (target) => target.setting("prompt_cache_retention") !== "24h"),
    IN_MEMORY,
  ],
  [both(isOpenAi, (target) => /^in.memory$/.test(target.setting("prompt_cache_retention") ?? "")), IN_MEMORY],
  [
    both(model(/gpt-5|(^|\/)o[1-9]/), (target) => target.setting("reasoning.context") !== "all_turns"),
    { stripsReasoning: true },
  ],
  [model(/gpt-(4-1-mini|5-mini|[\d-]+nano)/), { lifetimeMs: 5 * MINUTE, longLifetime: undefined }],
  [model(/gpt-5-5/), { granularity: 2048 }],
  [
    both(model(/gpt-(5-[4-9]|[6-9])/), isResponses),
    { toolAdvice: "narrow them with allowed_tools, or list them all from the start with defer_loading" },
  ],
  [
    both(model(/gpt-[6-9]/), isResponses),
    { toolAdvice: "append new ones in an additional_tools item", effortAdvice: "append a configuration_update item" },
  ],
  [
    model(GPT_WITH_BREAKPOINTS),
    {
      entries: "breakpoints",
      granularity: 1,
      shortfall: 260,
      lifetimeMs: 30 * MINUTE,
      longLifetime: undefined,
      stripsReasoning: false,
      // Routing is automatic here, and each key has a cache of its own.
      requestsPerMinute: undefined,
      wantsKey: undefined,
      nextStep:
        "Send prompt_cache_options.comparison_response_id with the earlier response's id, on the Responses API: the answer then names what differed.",
      breakpoints: { ...GPT_BREAKPOINT, lookback: 21, position: "turn", implicit: true },
    },
  ],
  [
    both(model(GPT_WITH_BREAKPOINTS), isResponses),
    { longLifetime: { ms: 12 * HOUR, name: "12-hour", ttl: "12h", field: "prompt_cache_options.ttl" } },
  ],
  [
    both(model(GPT_WITH_BREAKPOINTS), (target) => target.setting("prompt_cache_options.mode") === "explicit"),
    { breakpoints: GPT_BREAKPOINT },
  ],
  [host(/^api\.openai\.com$/), { rateLimitCounts: "all" }],
];

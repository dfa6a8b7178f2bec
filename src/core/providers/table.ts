import type { Breakpoints, Rules, SettingRule } from "./rules.ts";

/** When the rules below were last checked. docs/providers.md lists their sources. */
export const RULES_DATE = "2027-01-02";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

const EFFORT = ["reasoning.effort", "reasoning_effort"];
const FORMAT = ["text.format", "response_format"];
const THINKING = ["thinking", "additionalModelRequestFields.thinking"];

/** For a model or host that no row names. Nothing here lets a cause be claimed that the traffic does not show. */
export const GENERAL: Rules = {
  provider: "the provider",
  entries: "anywhere",
  minimum: 1024,
  minimumKnown: false,
  granularity: 1,
  shortfall: 260,
  lifetimeMs: null,
  punctual: false,
  // Hosted models take 128,000 tokens or more, answer included.
  roomFor: 110_000,
  settings: [
    EFFORT,
    FORMAT,
    [...THINKING, "think", "enable_thinking", "chat_template_kwargs", "generationConfig.thinkingConfig"],
    ["tool_choice", "toolConfig.toolChoice", "toolConfig.functionCallingConfig"],
    ["generationConfig.responseSchema", "generationConfig.responseJsonSchema"],
  ].map((paths): SettingRule => ({ paths, level: "tools", doubtful: true })),
  routingKeys: ["prompt_cache_key", "cache_salt"],
};

const CACHE_CONTROL: Breakpoints = {
  name: "cache_control",
  most: 4,
  lookback: 20,
  position: "block",
  on: ["tool", "text", "answer", "call", "result", "media"],
};
const GPT_BREAKPOINT: Breakpoints = {
  name: "prompt_cache_breakpoint",
  most: Number.POSITIVE_INFINITY,
  lookback: 1,
  position: "block",
  on: ["text", "result", "media"],
};
const FIVE_MINUTES = { lifetimeMs: 5 * MINUTE, punctual: true };

const CLAUDE_SETTINGS: SettingRule[] = [
  { paths: ["speed"], level: "system", usual: "standard" },
  { paths: ["tool_choice", "toolConfig.toolChoice"], level: "messages", usual: '{"type":"auto"}' },
  { paths: [...THINKING, "reasoning"], level: "messages", usual: '{"type":"disabled"}' },
  { paths: ["output_config.effort", "reasoning_effort"], level: "messages", usual: "high" },
  { paths: ["output_config.format", "output_format", "response_format"], level: "system" },
  { paths: ["context_management"], level: "tools", doubtful: true },
  { paths: ["header:anthropic-beta", "anthropic_beta"], level: "tools", doubtful: true },
];

const OPENAI_SETTINGS: SettingRule[] = [
  { paths: EFFORT, level: "tools" },
  { paths: FORMAT, level: "tools", usual: '{"type":"text"}' },
  { paths: ["text.verbosity", "verbosity"], level: "tools", usual: "medium" },
  { paths: ["parallel_tool_calls"], level: "tools", usual: "true" },
  { paths: ["context_management"], level: "tools" },
  { paths: ["service_tier"], level: "tools", usual: "auto" },
];

/** What a row is matched against. `setting` reads the request body. */
export interface Target {
  model: string;
  host: string;
  api: string;
  engine: string | undefined;
  hasMarkers: boolean;
  setting(path: string): string | undefined;
}

const model = (pattern: RegExp) => (target: Target) => pattern.test(target.model);
const host = (pattern: RegExp) => (target: Target) => pattern.test(target.host);
const both =
  (...tests: ((target: Target) => boolean)[]) =>
  (target: Target) =>
    tests.every((test) => test(target));

/** Model names are lower case, with dashes for dots. */
export const GPT_WITH_BREAKPOINTS = /gpt-(5-([6-9]|[1-9]\d)(?!\d)|[6-9])/;
const isClaude = model(/claude/);
const isOpenAi = (target: Target) =>
  /(^|[/-])(gpt-\d|chatgpt-|o[1-9](-|$))/.test(target.model) ||
  /(^api\.openai|\.openai\.azure)\.com$/.test(target.host);
const isAzure = host(/azure/);
const isGemini = model(/gemini/);
const isKimi = host(/moonshot|kimi\.com$/);
const isQwen = host(/dashscope|aliyuncs\.com$/);
const minimum = (tokens: number) => ({ minimum: tokens, minimumKnown: true });

const IN_MEMORY: Partial<Rules> = {
  lifetimeMs: 5 * MINUTE,
  longLifetime: { ms: 30 * MINUTE, name: "extended", ttl: "24h", field: "prompt_cache_retention" },
};

/** Every row that matches applies, and later rows win. */
export const TABLE: [matches: (target: Target) => boolean, rules: Partial<Rules>][] = [
  [
    isClaude,
    {
      provider: "Anthropic",
      entries: "breakpoints",
      ...FIVE_MINUTES,
      longLifetime: { ms: HOUR, name: "1-hour", ttl: "1h" },
      breakpoints: CACHE_CONTROL,
      settings: CLAUDE_SETTINGS,
      routingKeys: [],
      unreadStart: /^x-anthropic-billing-header:/,
    },
  ],
  [model(/claude-(opus|sonnet)-4|claude-sonnet-5|claude-3-[57]-sonnet|claude-3-opus/), minimum(1024)],
  [model(/claude-(opus-5|(sonnet|haiku)-5-[5-9]|(fable|mythos)-5)/), minimum(512)],
  [model(/claude-(opus-4-7|mythos-preview|3-5-haiku|3-haiku|haiku-3-5)/), minimum(2048)],
  [model(/claude-(opus-4-[56]|haiku-4-5)/), minimum(4096)],
  [both(model(/claude-opus-4-7/), host(/amazonaws\.com$/)), minimum(4096)],
  [model(/claude-(3|haiku-[34]|opus-4(-[01]|-2025|$|@)|sonnet-4(-[05]|-2025|$|@))/), { stripsReasoning: true }],
  [
    host(/^api\.anthropic\.com$/),
    { breakpoints: { ...CACHE_CONTROL, position: "block-or-tool-run" }, rateLimitCounts: "unread" },
  ],
  [both(host(/^api\.anthropic\.com$/), model(/3-5-haiku/)), { rateLimitCounts: "all" }],
  [model(/amazon-nova/), { provider: "Bedrock", entries: "breakpoints", ...minimum(1000), ...FIVE_MINUTES }],
  [(target) => target.api === "bedrock-converse", { breakpoints: { ...CACHE_CONTROL, name: "cachePoint" } }],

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
  [model(/gpt-5-5/), { granularity: 2048 }],
  [
    model(GPT_WITH_BREAKPOINTS),
    {
      entries: "breakpoints",
      granularity: 1,
      shortfall: 260,
      lifetimeMs: 30 * MINUTE,
      longLifetime: undefined,
      stripsReasoning: false,
      breakpoints: { ...GPT_BREAKPOINT, lookback: 21, position: "turn", implicit: true },
    },
  ],
  [
    both(model(GPT_WITH_BREAKPOINTS), (target) => target.api === "openai-responses"),
    { longLifetime: { ms: 12 * HOUR, name: "12-hour", ttl: "12h", field: "prompt_cache_options.ttl" } },
  ],
  [
    both(model(GPT_WITH_BREAKPOINTS), (target) => target.setting("prompt_cache_options.mode") === "explicit"),
    { breakpoints: GPT_BREAKPOINT },
  ],
  [host(/^api\.openai\.com$/), { rateLimitCounts: "all" }],

  [isGemini, { provider: "Gemini", shortfall: 0.2, lifetimeMs: 24 * HOUR, lifetimeIsCeiling: true, omitsZero: true }],
  [model(/gemini-2-5/), minimum(2048)],
  [model(/gemini-[34]/), minimum(4096)],
  [both(host(/aiplatform/), model(/gemini-3-(flash-preview|1-pro-preview|[78]-flash)/)), minimum(6144)],

  [isKimi, { provider: "Kimi", granularity: 256, lifetimeMs: 5 * MINUTE }],
  [
    both(isKimi, model(/k[3-9]/)),
    {
      longLifetime: { ms: HOUR, name: "1-hour", ttl: "1h", field: "prompt_cache_options.ttl" },
      settings: [{ paths: EFFORT, level: "tools" }],
    },
  ],
  [host(/deepseek\.com$/), { provider: "DeepSeek", granularity: 128, lifetimeMs: 2 * HOUR, routingKeys: ["user_id"] }],
  [host(/^api\.x\.ai$/), { provider: "xAI", granularity: 64 }],
  [isQwen, { provider: "Qwen", ...minimum(1024) }],
  [
    both(isQwen, (target) => target.hasMarkers),
    { entries: "breakpoints", breakpoints: CACHE_CONTROL, ...FIVE_MINUTES },
  ],
  [host(/minimax/), { provider: "MiniMax", ...minimum(512) }],
  [host(/^api\.mistral\.ai$/), { provider: "Mistral", ...minimum(64), granularity: 16 }],
  [
    host(/^api\.groq\.com$/),
    { provider: "Groq", granularity: 256, lifetimeMs: 2 * HOUR, omitsZero: true, rateLimitCounts: "unread" },
  ],
  [host(/openrouter\.ai$/), { routingKeys: ["session_id", "prompt_cache_key"], upstreamField: "provider.order" }],
  // A local server answers to any model name, so what it says of itself comes last.
  [
    (target) => target.engine !== undefined,
    {
      ...GENERAL,
      settings: [...GENERAL.settings, { paths: ["id_slot"], level: "tools", doubtful: true }],
      offSwitch: "cache_prompt",
      roomFor: 0,
      provider: "the server",
      ...minimum(1),
      unreadStart: undefined,
      longLifetime: undefined,
    },
  ],
];

export function rulesFor(target: Target): Rules {
  const named = { ...target, model: plainModelName(target.model) };
  return Object.assign({}, GENERAL, ...TABLE.filter(([matches]) => matches(named)).map(([, rules]) => rules));
}

/** "anthropic/claude-sonnet-4.6" and "us.anthropic.claude-sonnet-4-6" then read alike. */
export const plainModelName = (name: string): string => name.toLowerCase().replaceAll(".", "-");

export const shortfallOf = ({ shortfall }: Rules, tokens: number): number =>
  shortfall < 1 ? Math.max(shortfall * tokens, GENERAL.shortfall) : shortfall;

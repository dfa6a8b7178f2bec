import { getOrAdd } from "../common/lists.ts";
import type { Breakpoints, Rules, SettingRule } from "./rules.ts";
import { ROUTING_HEADERS } from "./rules.ts";

/** When the rules below were last checked. docs/providers.md lists their sources. */
export const RULES_DATE = "2027-01-04";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

const AFFINITY = ROUTING_HEADERS.map((name) => `header:${name}`);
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
  usual: {},
  routingKeys: ["prompt_cache_key", "cache_salt", ...AFFINITY],
  possibleRoutingKeys: [],
  nextStep:
    "Send the same request twice in a row. If the second reads nothing either, ask the host whether it caches this model, and whether it takes a routing key.",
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

const CLAUDE_EFFORT = [
  "output_config.effort",
  "reasoning_effort",
  "outputConfig.effort",
  "additionalModelRequestFields.output_config.effort",
];
const usually = (paths: string[], value: string) => Object.fromEntries(paths.map((path) => [path, value]));
const THINKS = usually(THINKING, '{"type":"adaptive"}');

const CLAUDE_SETTINGS: SettingRule[] = [
  { paths: ["speed"], level: "system", usual: "standard" },
  { paths: ["tool_choice", "toolConfig.toolChoice"], level: "messages", usual: '{"type":"auto"}' },
  { paths: [...THINKING, "reasoning"], level: "messages", usual: '{"type":"disabled"}' },
  { paths: [...CLAUDE_EFFORT], level: "messages", usual: "high" },
  { paths: ["output_config.format", "output_format", "response_format", "outputConfig.textFormat"], level: "system" },
  { paths: ["container.skills"], level: "system" },
  { paths: ["output_config.task_budget"], level: "messages" },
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
  setting(path: (typeof DECIDING)[number]): string | undefined;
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
  /((^|\.)api\.openai|\.openai\.azure)\.com$/.test(target.host);
const isResponses = (target: Target) => target.api === "openai-responses";
const isAzure = host(/azure/);
const isGemini = model(/gemini/);
const isKimi = host(/moonshot|kimi\.com$/);
const isQwen = host(/dashscope|aliyuncs\.com$/);
const minimum = (tokens: number) => ({ minimum: tokens, minimumKnown: true });

const PROMPT_CACHE_KEY = { path: "prompt_cache_key", decides: true };

/** A cache that is not Claude's and takes its markers, in messages. */
export const MARKED: Partial<Rules> = {
  entries: "breakpoints",
  breakpoints: { ...CACHE_CONTROL, on: ["text", "answer", "result", "media"] },
  ...FIVE_MINUTES,
};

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
      // Anthropic has no routing key, but a gateway in between may.
      routingKeys: [],
      possibleRoutingKeys: AFFINITY,
      rendersFeatures: true,
      toolAdvice: "mark those needed later with defer_loading",
      nextStep:
        "Send diagnostics: { previous_message_id } on Anthropic's own API: its answer then names what differed. Check too that both calls use one workspace and region.",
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
    { breakpoints: { ...CACHE_CONTROL, position: "block-or-tool-run", topLevel: true }, rateLimitCounts: "unread" },
  ],
  [host(/^api\.anthropic\.com$|amazonaws\.com$/), { possibleRoutingKeys: [] }],
  [model(/claude-(opus|sonnet|fable|mythos)-5/), { usual: THINKS }],
  [model(/claude-(opus|haiku)-5-5/), { usual: { ...THINKS, ...usually(CLAUDE_EFFORT, "medium") } }],
  [model(/claude-((opus|sonnet)-5-[5-9]|fable-5-[1-9])(?!\d)/), { bindsThinking: true }],
  [
    model(/claude-(opus-(4-8|5)|fable-5|mythos-5|(sonnet|haiku)-5-5)/),
    { effortAdvice: "append a system message with its own output_config (in beta)" },
  ],
  [both(host(/^api\.anthropic\.com$/), model(/3-5-haiku/)), { rateLimitCounts: "all" }],
  // One raw text has no block to put a marker on.
  [(target) => target.api === "text-completion", { breakpoints: undefined }],
  [model(/amazon-nova/), { provider: "Bedrock", entries: "breakpoints", ...minimum(1000), ...FIVE_MINUTES }],
  [(target) => target.api === "bedrock-converse", { breakpoints: { ...CACHE_CONTROL, name: "cachePoint" } }],
  [model(/amazon-nova/), { breakpoints: { ...CACHE_CONTROL, name: "cachePoint", on: ["text", "answer", "media"] } }],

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

  [
    isGemini,
    {
      provider: "Gemini",
      shortfall: 0.2,
      lifetimeMs: 24 * HOUR,
      lifetimeIsCeiling: true,
      omitsZero: true,
      markerPins: true,
      routingKeys: [],
      possibleRoutingKeys: AFFINITY,
      offSwitch: ["cacheControl.mode", "OFF"],
      nextStep:
        "Gemini's implicit cache promises no hit. For a prefix that must be read, create a cachedContents object and name it in cachedContent.",
    },
  ],
  [
    model(/gemini-4/),
    {
      reprocessedTail: 2050,
      nextStep:
        "Gemini's implicit cache promises no hit. Send requests with one prefix close together, and to one project and region.",
    },
  ],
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
  [
    host(/deepseek\.com$/),
    { provider: "DeepSeek", granularity: 128, lifetimeMs: 2 * HOUR, routingKeys: ["user_id"], sharesLate: true },
  ],
  [
    host(/^api\.x\.ai$/),
    { provider: "xAI", granularity: 64, wantsKey: { path: "header:x-grok-conv-id", decides: true } },
  ],
  [both(host(/^api\.x\.ai$/), isResponses), { wantsKey: PROMPT_CACHE_KEY }],
  [host(/^api\.kimi\.com$/), { wantsKey: PROMPT_CACHE_KEY }],
  [
    both(model(/glm-/), (target) => target.setting("thinking.clear_thinking") !== "false"),
    { keepReasoning: ["thinking.clear_thinking", false] },
  ],
  [model(/qwen/), { keepReasoning: ["chat_template_kwargs.preserve_thinking", true] }],
  [both(model(/qwen/), host(/openrouter\.ai$/)), { mayNeedMarkers: true }],
  [isQwen, { provider: "Qwen", ...minimum(1024), mayNeedMarkers: true, keepReasoning: ["preserve_thinking", true] }],
  [
    both(
      (target) => isQwen(target) || both(model(/qwen/), host(/openrouter\.ai$/))(target),
      (target) => target.hasMarkers,
    ),
    MARKED,
  ],
  [host(/minimax/), { provider: "MiniMax", ...minimum(512) }],
  [
    host(/^api\.mistral\.ai$/),
    { provider: "Mistral", ...minimum(64), granularity: 16, wantsKey: PROMPT_CACHE_KEY, refusesUserAfterResult: true },
  ],
  [
    host(/^api\.groq\.com$/),
    { provider: "Groq", granularity: 256, lifetimeMs: 2 * HOUR, omitsZero: true, rateLimitCounts: "unread" },
  ],
  [
    host(/openrouter\.ai$/),
    { routingKeys: ["session_id", "prompt_cache_key", "header:x-session-id"], upstreamField: "provider.order" },
  ],
  // A local server answers to any model name, so what it says of itself comes last.
  [
    (target) => target.engine !== undefined,
    {
      ...GENERAL,
      settings: [...GENERAL.settings, { paths: ["id_slot"], level: "tools", doubtful: true }],
      offSwitch: ["cache_prompt", false],
      keepsAnswer: true,
      wantsKey: undefined,
      markerPins: false,
      reprocessedTail: undefined,
      nextStep:
        "A local server keeps one prompt for each slot, so any other call can push it out: give it more slots or cache memory (llama.cpp: -np, --cache-ram; Ollama: OLLAMA_NUM_PARALLEL). On a sliding-window model, try --swa-full.",
      roomFor: 0,
      provider: "the server",
      ...minimum(1),
      unreadStart: undefined,
      longLifetime: undefined,
    },
  ],
  [
    (target) => target.engine === "ollama",
    {
      settings: [
        ...GENERAL.settings,
        { paths: ["options.num_ctx", "options.num_batch", "options.num_gpu"], level: "tools", flushes: true },
      ],
    },
  ],
];

/** The settings that any row reads. */
const DECIDING = [
  "prompt_cache_retention",
  "reasoning.context",
  "prompt_cache_options.mode",
  "thinking.clear_thinking",
] as const;
/** A session has a few kinds of call. This many are a sign of names that are made up for each. */
const MOST_KNOWN = 1000;
const known = new Map<string, Rules>();

export function rulesFor(target: Target): Rules {
  const { model, host, api, engine, hasMarkers, setting } = target;
  if (known.size > MOST_KNOWN) known.clear();
  return getOrAdd(known, [model, host, api, engine, hasMarkers, ...DECIDING.map(setting)].join("\n"), () => {
    const named = { ...target, model: plainModelName(model) };
    return Object.assign({}, GENERAL, ...TABLE.filter(([matches]) => matches(named)).map(([, rules]) => rules));
  });
}

/** "anthropic/claude-sonnet-4.6" and "us.anthropic.claude-sonnet-4-6" then read alike. */
export const plainModelName = (name: string): string => name.toLowerCase().replaceAll(".", "-");

export const shortfallOf = ({ shortfall }: Rules, tokens: number): number =>
  shortfall < 1 ? Math.max(shortfall * tokens, GENERAL.shortfall) : shortfall;

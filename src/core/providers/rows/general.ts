import type { Rules, SettingRule } from "../rules.ts";
import { ROUTING_HEADERS } from "../rules.ts";

export const AFFINITY = ROUTING_HEADERS.map((name) => `header:${name}`);
export const EFFORT = ["reasoning.effort", "reasoning_effort"];
export const FORMAT = ["text.format", "response_format"];
export const THINKING = ["thinking", "additionalModelRequestFields.thinking"];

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

import type { Breakpoints, Rules, SettingRule } from "../rules.ts";
import { AFFINITY, THINKING } from "./general.ts";
import type { Row } from "./row.ts";
import { both, HOUR, host, MINUTE, minimum, model } from "./row.ts";

const CACHE_CONTROL: Breakpoints = {
  name: "cache_control",
  most: 4,
  lookback: 20,
  position: "block",
  on: ["tool", "text", "answer", "call", "result", "media"],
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

/** A cache that is not Claude's and takes its markers, in messages. */
export const MARKED: Partial<Rules> = {
  entries: "breakpoints",
  breakpoints: { ...CACHE_CONTROL, on: ["text", "answer", "result", "media"] },
  ...FIVE_MINUTES,
};

const isClaude = model(/claude/);

/** With Bedrock, which spells the same breakpoints another way and has them for Nova too. */
export const CLAUDE: Row[] = [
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
];

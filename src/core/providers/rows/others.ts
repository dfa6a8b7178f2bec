import { MARKED } from "./claude.ts";
import { EFFORT } from "./general.ts";
import type { Row } from "./row.ts";
import { both, HOUR, host, isResponses, MINUTE, minimum, model } from "./row.ts";

const isKimi = host(/moonshot|kimi\.com$/);
const isQwen = host(/dashscope|aliyuncs\.com$/);

const PROMPT_CACHE_KEY = { path: "prompt_cache_key", decides: true };

export const OTHERS: Row[] = [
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
  [host(/^api\.mistral\.ai$/), { provider: "Mistral", ...minimum(64), granularity: 16, wantsKey: PROMPT_CACHE_KEY }],
  [model(/(mi|mini|dev|code|magi)stral|[mp]ixtral/), { refusesUserAfterResult: true }],
  [
    host(/^api\.groq\.com$/),
    { provider: "Groq", granularity: 256, lifetimeMs: 2 * HOUR, omitsZero: true, rateLimitCounts: "unread" },
  ],
  [
    host(/openrouter\.ai$/),
    { routingKeys: ["session_id", "prompt_cache_key", "header:x-session-id"], upstreamField: "provider.order" },
  ],
];

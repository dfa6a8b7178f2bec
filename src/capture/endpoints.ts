/** Stands for the provider where a log or a trace does not name it. */
export const UNKNOWN_ORIGIN = "https://unknown";

const PATHS: Record<string, (model: string) => string> = {
  "anthropic-messages": () => "/v1/messages",
  "openai-chat": () => "/v1/chat/completions",
  "openai-responses": () => "/v1/responses",
  "gemini-generate": (model) => `/v1beta/models/${model}:generateContent`,
  "bedrock-converse": (model) => `/model/${model}/converse`,
};

/** The provider's own path for an API, for calls that were logged without theirs. */
export const pathOfApi = (api = "", model: string): string =>
  PATHS[api]?.(encodeURIComponent(model.replace(/^models\//, ""))) ?? "/";

import type { Headers } from "../../contract/exchange.ts";
import type { Reply } from "./format.ts";

/** What gateways and compatible hosts add to an OpenAI-style response. */
export interface GatewayWire {
  provider?: string;
  openrouter_metadata?: { endpoints?: { available?: { selected?: boolean; provider?: string }[] } };
  usage?: {
    cost?: unknown;
    is_byok?: boolean;
    cost_details?: { upstream_inference_cost?: number };
    cost_in_usd_ticks?: number;
  } | null;
}

export interface VercelMetadata {
  gateway?: { cost?: string | number; routing?: { finalProvider?: string } };
}

const TICKS_PER_DOLLAR = 1e10;

export function gatewayFacts(
  wire: GatewayWire[],
  headers: Headers,
  vercel?: VercelMetadata,
): Pick<Reply, "costUsd" | "upstream"> {
  const usage = wire.findLast((event) => event.usage)?.usage;
  // With the user's own key, OpenRouter's cost is only its fee.
  const ownKey = usage?.is_byok ? (usage.cost_details?.upstream_inference_cost ?? Number.NaN) : 0;
  const costs = [
    typeof usage?.cost === "number" ? usage.cost + ownKey : Number.NaN,
    (usage?.cost_in_usd_ticks ?? Number.NaN) / TICKS_PER_DOLLAR,
    Number.parseFloat(String(vercel?.gateway?.cost ?? headers["x-litellm-response-cost"])),
  ];
  const chosen = ({ provider, openrouter_metadata: metadata }: GatewayWire) =>
    provider ?? metadata?.endpoints?.available?.find(({ selected }) => selected)?.provider;
  return {
    costUsd: costs.find((usd) => Number.isFinite(usd) && usd >= 0),
    upstream:
      wire.map(chosen).find(Boolean) ?? vercel?.gateway?.routing?.finalProvider ?? headers["x-litellm-model-id"],
  };
}

import { calcPrice, findProvider, type ModelPrice } from "@pydantic/genai-prices";
import { getOrAdd } from "../../common/lists.ts";
import type { CustomPrices } from "../../contract/prices.ts";
import { corrected, newerModel } from "./corrections.ts";
import type { Priced, Rates } from "./priced.ts";

export const PRICES_SOURCE = "@pydantic/genai-prices 0.1.13";
export const PRICES_DATE = "2026-10-15";

/** These cost the same through any proxy. Open models cost whatever their host asks, or nothing. */
const SOLD_BY_MAKER: [RegExp, string][] = [
  [/^claude/, "anthropic"],
  [/^(gpt-\d|chatgpt|o\d)/, "openai"],
  [/^gemini/, "google"],
  [/^grok/, "x-ai"],
];

/** No price changes at a finer time of day. */
const PERIOD_MS = 30 * 60_000;

export class PriceList {
  private readonly known = new Map<string, ModelPrice | null>();

  constructor(private readonly custom: CustomPrices) {}

  /** The rates for the first of these names that has any, at the call's date and for an input of this size. */
  ratesFor(call: Priced, names: (string | null | undefined)[], input: number): Rates | null {
    const models = names.filter((name): name is string => Boolean(name));
    const own = models.find((model) => Object.hasOwn(this.custom, model));
    const price = own === undefined ? undefined : this.custom[own];
    const listed = this.listed(call, models, input);
    if (!price) return listed;
    // A rate that the user leaves out keeps its listed ratio to the input rate.
    const scaled = (rate: number | undefined) =>
      listed?.input && rate !== undefined ? (rate * price.input) / listed.input : undefined;
    const {
      read = scaled(listed?.read),
      write = scaled(listed?.write),
      longWrite = listed?.write && listed.longWrite && write && (write * listed.longWrite) / listed.write,
    } = price;
    return { ...listed, ...price, read, write, longWrite, source: "custom" };
  }

  private listed(call: Priced, models: string[], input: number): Rates | null {
    if (call.reply.engine) return null;
    for (const model of models) {
      const key = `${call.origin} ${model} ${call.reply.serviceTier} ${Math.floor(call.startedAt / PERIOD_MS)}`;
      const listed = getOrAdd(this.known, key, () => lookUp(call, model));
      const rates = listed && ratesOf(listed, input);
      if (rates) return corrected(rates, model, call);
    }
    return null;
  }
}

function lookUp({ origin, startedAt, reply }: Priced, model: string): ModelPrice | null {
  const bare = model.replace(/^.*\/|^(\w+\.)?(anthropic|openai)\./, "");
  const maker = SOLD_BY_MAKER.find(([pattern]) => pattern.test(bare))?.[1];
  const attempts = [
    [model, findProvider({ providerApiUrl: origin })?.id],
    [bare, maker],
  ] as const;
  const priceContext = reply.serviceTier ? { service_tier: reply.serviceTier } : undefined;
  const found = attempts.flatMap<ModelPrice>(
    ([name, providerId]) =>
      (providerId && calcPrice({}, name, { providerId, timestamp: new Date(startedAt), priceContext })?.model_price) ||
      [],
  );
  // A reseller's entry often lacks the cache rates that the maker's has.
  return found.find((price) => price.cache_read_mtok !== undefined) ?? found[0] ?? newerModel(bare);
}

function ratesOf(price: ModelPrice, input: number): Rates | null {
  // Crossing a long-context threshold reprices the whole request.
  const rate = (field: string) => {
    const listed = price[field];
    return typeof listed === "object"
      ? (listed.tiers.findLast(({ start }) => input > start)?.price ?? listed.base)
      : listed;
  };
  const base = rate("input_mtok");
  if (base === undefined) return null;
  return {
    source: "list",
    input: base,
    output: rate("output_mtok") ?? 0,
    read: rate("cache_read_mtok"),
    write: rate("cache_write_mtok"),
    longWrite: rate("cache_write_1h_mtok"),
    webSearch: rate("web_searches_kcount"),
  };
}

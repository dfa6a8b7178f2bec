import type { ModelPrice } from "@pydantic/genai-prices";
import { GPT_WITH_BREAKPOINTS } from "../rows/openai.ts";
import { plainModelName } from "../table.ts";
import type { Priced, Rates } from "./priced.ts";

/** What the price data lacks or underprices. docs/providers.md lists the source of each row. */

const beyond272k = (base: number, multiple: number) => ({ base, tiers: [{ start: 272_000, price: base * multiple }] });

/** Models that are newer than the data. Their write rates follow from the multiples below. */
const NEWER_MODELS: [model: RegExp, price: ModelPrice][] = [
  [/^claude-fable-5-2(-\d{8})?$/, { input_mtok: 8, cache_read_mtok: 0.2, output_mtok: 40 }],
  [
    /^gpt-6-1-terra(-\d{4}-\d\d-\d\d)?$/,
    { input_mtok: beyond272k(1, 2), cache_read_mtok: beyond272k(0.05, 2), output_mtok: beyond272k(5, 1.5) },
  ],
];

export const newerModel = (model: string): ModelPrice | null =>
  NEWER_MODELS.find(([models]) => models.test(plainModelName(model)))?.[1] ?? null;

/** Cache rates as multiples of the input rate, used where the data has none. */
const MULTIPLES: [model: RegExp, host: RegExp, multiples: Partial<Record<"read" | "write" | "longWrite", number>>][] = [
  [/claude/, /./, { read: 0.1, write: 1.25, longWrite: 2 }],
  [GPT_WITH_BREAKPOINTS, /./, { read: 0.1, write: 1.25, longWrite: 2.5 }],
  [/qwen/, /dashscope|aliyuncs|openrouter/, { write: 1.25 }],
  [/kimi-k3/, /moonshot|kimi/, { write: 1, longWrite: 2 }],
  [/./, /^api\.mistral\.ai$/, { read: 0.1 }],
  [/./, /^api\.groq\.com$/, { read: 0.5 }],
];

/** Fast mode, as a multiple of every rate. A model with no row is left unpriced in fast mode. */
const FAST: [model: RegExp, multiple: number][] = [
  [/claude-opus-4-6/, 6],
  [/claude-opus-(4-8|5-5|5)(?!-\d(?!\d))/, 2],
];

/** Service tiers that the data lacks, as a multiple of every rate. Null: no one figure is published. */
const TIERS: [model: RegExp, tier: RegExp, multiple: number | null][] = [
  [/gpt-/, /^ultrafast$/, 6],
  [/gemini/, /flex$/i, 0.5],
  [/gemini/, /priority$/i, null],
];

/** The data matches these to a text model, whose price is not theirs. */
const UNPRICED = /gemini-3-\d-flash-tts/;

const REGIONAL = 1.1;
const REGIONAL_HOSTS: [host: RegExp, model: RegExp][] = [
  [/-aiplatform|aiplatform\.\w+\.rep/, /claude-[a-z]+-(4-[5-9]|[5-9])/],
  [/^\w+\.api\.openai\.com$/, /gpt-(5-[4-9]|[6-9])/],
];

/** Dollars per million tokens for each hour that a Gemini explicit cache is kept. The first match counts. */
const STORAGE: [model: RegExp, usd: number, until?: string][] = [
  [/gemini-3-[678]-flash/, 0.5, "2027-01-01"],
  [/gemini-(2-[05]|3(-\d)?)-flash/, 1],
  [/gemini-(2-5|3(-1)?)-pro/, 4.5],
];

export function corrected(rates: Rates, model: string, { host, reply }: Priced): Rates | null {
  const name = plainModelName(model);
  const multiples = MULTIPLES.find(([models, hosts]) => models.test(name) && hosts.test(host))?.[2] ?? {};
  const speed = reply.speed === "fast" ? FAST.find(([models]) => models.test(name))?.[1] : 1;
  if (speed === undefined) return null;
  const tier = TIERS.find(([models, tiers]) => models.test(name) && tiers.test(reply.serviceTier ?? ""))?.[2];
  if (tier === null || UNPRICED.test(name)) return null;
  const pinned =
    reply.region === "us" || REGIONAL_HOSTS.some(([hosts, models]) => hosts.test(host) && models.test(name));
  const factor = speed * (tier ?? 1) * (pinned ? REGIONAL : 1);
  const filled = (kind: keyof typeof multiples) => {
    const rate = rates[kind] ?? (multiples[kind] === undefined ? undefined : multiples[kind] * rates.input);
    return rate === undefined ? undefined : rate * factor;
  };
  return {
    ...rates,
    input: rates.input * factor,
    output: rates.output * factor,
    read: filled("read"),
    write: filled("write"),
    longWrite: filled("longWrite"),
  };
}

export const storageRate = (model: string, at: number): number | undefined =>
  STORAGE.find(([models, , until]) => models.test(plainModelName(model)) && (!until || at < Date.parse(until)))?.[1];

import { InputError, LimitError } from "../capture/input-error.ts";
import { Analysis } from "../core/analysis.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { type CustomPrices, checkPrices } from "../core/contract/prices.ts";
import type { Report } from "../core/contract/report.ts";
import { type Capture, exchangesOf, type OnProgress } from "./capture.ts";

const EXCERPTS = ["none", "safe", "full"] as const;

export interface Options {
  prices?: CustomPrices;
  /** How much prompt text the result quotes. `safe`, the default, is only what is known to be harmless. */
  excerpts?: (typeof EXCERPTS)[number];
  onProgress?: OnProgress;
}

/** Analyses one capture, or a list of them as one session. Rejects with an InputError if one is no capture. */
export async function analyze(capture: Capture | Capture[], options: Options = {}): Promise<Report> {
  const { excerpts = "safe" } = options;
  if (!EXCERPTS.includes(excerpts)) throw new InputError('excerpts must be "none", "safe" or "full".');
  return (await analysisOf(capture, options)).report(excerpts);
}

export async function analysisOf(
  capture: Capture | Capture[],
  { prices = {}, onProgress }: Options,
  onExchange?: (exchange: Exchange) => void,
): Promise<Analysis> {
  const analysis = new Analysis({ prices: checkPrices(prices) });
  let unchecked = 0;
  for await (const exchange of exchangesOf(capture, (notice) => analysis.addNotice(notice), onProgress)) {
    analysis.add(exchange);
    onExchange?.(exchange);
    unchecked += exchange.body.length + LEAST_COST;
    if (unchecked > CHECK_EVERY) {
      unchecked = 0;
      await checkMemory();
    }
  }
  return analysis;
}

/** In bytes of requests, each of which takes some memory however short it is. */
const CHECK_EVERY = 16 * 2 ** 20;
const LEAST_COST = 4096;
/** Near its limit V8 collects garbage often, so what is in use by then is nearly all alive. */
const MOST_OF_HEAP = 0.8;
/** The part of V8's limit that holds nothing for long. */
const YOUNG_GENERATION = 48 * 2 ** 20;

/** Node cannot catch running out of memory, so this stops short of it. */
async function checkMemory(): Promise<void> {
  const { used_heap_size: used, heap_size_limit: limit } = (await import("node:v8")).getHeapStatistics();
  const room = limit - YOUNG_GENERATION;
  if (used < room * MOST_OF_HEAP) return;
  const megabytes = Math.round(room / 2 ** 20);
  throw new LimitError(
    `It needs more than the limit of ${megabytes} MB that Node has for memory. Set NODE_OPTIONS=--max-old-space-size=${2 * megabytes} to raise that.`,
  );
}

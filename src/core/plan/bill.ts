import { nth, sum } from "../common/lists.ts";
import type { Cost, CostLine } from "../contract/report.ts";
import type { Explained } from "../explain/explain.ts";
import type { Rates } from "../providers/prices/priced.ts";
import type { PriceList } from "../providers/prices/rates.ts";
import { type Counts, inputOf } from "../read/formats/usage.ts";
import { isLong } from "../relate/markers.ts";
import type { Turn } from "../relate/turn.ts";

/** Dollars for one input token, by what happens to it. */
export interface TokenPrices {
  uncached: number;
  read: number;
  shortWrite: number;
  longWrite: number;
  /** The blend of the two that this request paid. */
  write: number;
  output: number;
}

export interface Bill {
  cost: Cost | null;
  /** Null where the cache rates are not known. */
  prices: TokenPrices | null;
  longWrite: number;
}

/** A request with its place in the session and its price. */
export interface Billed extends Explained {
  thread: number;
  agent: string;
  bill: Bill;
}

const MILLION = 1e6;

export function billOf({ turn, verdict }: Explained, list: PriceList): Bill {
  const { reply, model } = turn.call;
  const { usage, costUsd: reported } = reply;
  // A Bedrock profile has a price of its own, and the response names only the model.
  const names = model?.startsWith("global.") ? [model, reply.model] : [reply.model, model];
  const rates = list.ratesFor(turn.call, names, usage ? inputOf(usage) : turn.tokens.total);
  // A list with no read rate gives no discount; a user who gave none may simply not have known it.
  if (!usage || !rates || (rates.source === "custom" && rates.read === undefined && usage.read > 0)) {
    return {
      cost: reported === undefined ? null : { usd: reported, savedUsd: null, source: "reported", lines: [] },
      prices: rates && tokenPrices(rates, 0, 1),
      longWrite: 0,
    };
  }

  const longWrite = usage.longWrite ?? longWriteByMarkers(turn, usage);
  const lines = linesOf(reply.billed ?? { ...usage, longWrite }, rates);
  if (reply.webSearches && rates.webSearch) lines.push(line("Web searches", reply.webSearches, rates.webSearch * 1000));
  for (const pass of reply.otherPasses ?? []) {
    const own = list.ratesFor(turn.call, [pass.model], inputOf(pass.usage));
    if (!own) return { cost: null, prices: null, longWrite };
    lines.push(
      ...linesOf(pass.usage, own).map((item) => ({ ...item, label: `${pass.role}: ${item.label.toLowerCase()}` })),
    );
  }

  const listed = sum(lines, ({ usd }) => usd);
  const useReported = reported !== undefined && rates.source === "list";
  // A host that charges less than the list saves and wastes less, too.
  const prices = tokenPrices(
    rates,
    usage.write && longWrite / usage.write,
    useReported && reported < listed ? reported / listed : 1,
  );
  const known = !reply.billed && verdict !== "unknown" && !usage.inconsistent;
  const savedUsd =
    prices && known
      ? usage.read * (prices.uncached - prices.read) - usage.write * (prices.write - prices.uncached)
      : null;
  return {
    cost: { usd: useReported ? reported : listed, savedUsd, source: useReported ? "reported" : rates.source, lines },
    prices,
    longWrite,
  };
}

/** Where a response does not split its writes, those up to the last long breakpoint have the long lifetime. */
function longWriteByMarkers({ markers, tokens }: Turn, { read, write }: Counts): number {
  const marker = markers.findLast(isLong);
  if (!marker) return 0;
  return marker === markers.at(-1)
    ? write
    : Math.min(write, Math.max(0, Math.round(nth(tokens.at, marker.end)) - read));
}

const line = (label: string, tokens: number, usdPerMillion: number): CostLine => ({
  label,
  tokens,
  usdPerMillion,
  usd: (tokens * usdPerMillion) / MILLION,
});

/** A rate that is not listed is no discount and no surcharge. */
const complete = ({ input, read = input, write = input, longWrite = write }: Rates) => ({
  input,
  read,
  write,
  longWrite,
});

function linesOf(usage: Counts, rates: Rates): CostLine[] {
  const { input, read, write, longWrite } = complete(rates);
  const long = usage.longWrite ?? 0;
  return [
    line("Uncached input", usage.uncached, input),
    line("Cache write", usage.write - long, write),
    line("Cache write, long lifetime", long, longWrite),
    line("Cache read", usage.read, read),
    line("Output", usage.output, rates.output),
  ]
    .filter(({ tokens }) => tokens > 0)
    .slice();
}

function tokenPrices(rates: Rates, longShare: number, scale: number): TokenPrices | null {
  if (rates.read === undefined) return null;
  const { input, read, write, longWrite } = complete(rates);
  const each = (rate: number) => (rate * scale) / MILLION;
  const blend = write + (longWrite - write) * longShare;
  return {
    uncached: each(input),
    read: each(read),
    shortWrite: each(write),
    longWrite: each(longWrite),
    write: each(blend),
    output: each(rates.output),
  };
}

/** What it would have saved to read this many more tokens. They stand right after the read, so they were written first. */
export function valueOfReading(tokens: number, { write }: Pick<Counts, "write">, prices: TokenPrices): number {
  const written = Math.min(tokens, write);
  return written * prices.write + (tokens - written) * prices.uncached - tokens * prices.read;
}

import { createReadStream } from "node:fs";
import { readCapture } from "./capture/file.ts";
import { Analysis } from "./core/analysis.ts";
import { toUtf8 } from "./core/common/text.ts";
import { type CustomPrices, checkPrices } from "./core/contract/prices.ts";
import type { Report } from "./core/contract/report.ts";

export { InputError } from "./capture/input-error.ts";
export type { CustomPrice, CustomPrices } from "./core/contract/prices.ts";
export type * from "./core/contract/report.ts";

/** The path of a HAR or session file, its bytes, or a parsed HAR. */
export type Capture = string | URL | Uint8Array | AsyncIterable<Uint8Array> | { log: { entries: unknown[] } };

export interface Options {
  prices?: CustomPrices;
}

export type Result = Report;

/** Analyses one capture. Rejects with an InputError if it is neither a HAR nor a session file. */
export async function analyze(capture: Capture, { prices = {} }: Options = {}): Promise<Result> {
  const analysis = new Analysis({ prices: checkPrices(prices) });
  for await (const exchange of readCapture(bytesOf(capture), (notice) => analysis.addNotice(notice)))
    analysis.add(exchange);
  return analysis.report();
}

async function* bytesOf(capture: Capture): AsyncIterable<Uint8Array> {
  if (typeof capture === "string" || capture instanceof URL)
    yield* createReadStream(capture, { highWaterMark: 2 ** 20 });
  else if (capture instanceof Uint8Array) yield capture;
  else if (Symbol.asyncIterator in capture) yield* capture;
  else yield toUtf8(JSON.stringify(capture));
}

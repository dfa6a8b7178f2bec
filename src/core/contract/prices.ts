/** A user's own prices for one model, in dollars per million tokens. */
export interface CustomPrice {
  input: number;
  output: number;
  /** A cache rate that is left out keeps its listed ratio to `input`. With no list, `read` is unknown and `write` is `input`. */
  read?: number;
  write?: number;
  /** A write with the provider's longer lifetime. */
  longWrite?: number;
}

/** By model name, as requested. */
export type CustomPrices = Record<string, CustomPrice>;

const FIELDS = ["input", "output", "read", "write", "longWrite"];

/** Returns the value as prices, or throws an error that names the first thing wrong with it. */
export function checkPrices(value: unknown): CustomPrices {
  if (!isRecord(value)) throw new Error('expected an object such as { "my-model": { "input": 3, "output": 15 } }');
  for (const [model, price] of Object.entries(value)) {
    if (!isRecord(price) || !("input" in price && "output" in price)) {
      throw new Error(`"${model}" needs "input" and "output", in dollars per million tokens`);
    }
    for (const [field, amount] of Object.entries(price)) {
      if (!FIELDS.includes(field))
        throw new Error(`"${model}" has an unknown field "${field}"; use ${FIELDS.join(", ")}`);
      if (typeof amount !== "number" || !Number.isFinite(amount) || amount < 0) {
        throw new Error(`"${field}" of "${model}" must be a number of 0 or more`);
      }
    }
  }
  return value as CustomPrices;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Dollars stand for a session only when they leave out at most a tenth of its lost tokens and half of its input. */
export const coversSession = (unpricedLostShare: number, unpricedInputShare: number): boolean =>
  !(unpricedLostShare > 0.1 || unpricedInputShare > 0.5);

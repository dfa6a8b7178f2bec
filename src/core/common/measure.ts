import { join } from "./hash.ts";
import { perChunk, type SharedText } from "./rope.ts";
import { withUtf8 } from "./text.ts";

/** Two polynomials over a text's UTF-8. Those of two texts give those of the two joined. */
interface Sums {
  low: number;
  high: number;
  /** Each base to the power of `bytes`. */
  lowPower: number;
  highPower: number;
  bytes: number;
}

const [LOW_BASE, HIGH_BASE] = [0x9e3779b3, 0x5f356495];

function power(base: number, exponent: number): number {
  let result = 1;
  let square = base;
  for (let rest = exponent; rest; rest >>>= 1, square = Math.imul(square, square))
    if (rest & 1) result = Math.imul(result, square);
  return result;
}

function sumsOf(utf8: Uint8Array, bytes: number): Sums {
  const [lowSquare, highSquare] = [power(LOW_BASE, 2), power(HIGH_BASE, 2)];
  let low = bytes % 2 ? (utf8[0] as number) : 0;
  let high = low;
  for (let i = bytes % 2; i < bytes; i += 2) {
    const first = utf8[i] as number;
    const second = utf8[i + 1] as number;
    low = (Math.imul(low, lowSquare) + (Math.imul(first, LOW_BASE) + second)) | 0;
    high = (Math.imul(high, highSquare) + (Math.imul(first, HIGH_BASE) + second)) | 0;
  }
  return { low, high, lowPower: power(LOW_BASE, bytes), highPower: power(HIGH_BASE, bytes), bytes };
}

/** False for a chunk that ends in the first half of a character, which has no UTF-8. */
const sumsOfChunk = perChunk(
  ({ text }) => (text.charCodeAt(text.length - 1) & 0xfc00) !== 0xd800 && withUtf8(text, sumsOf),
);

export interface Measure {
  /** Like `hash`, wide enough to stand for the text within a session. */
  id: number;
  /** Its length in UTF-8. */
  bytes: number;
}

/** The same however the text is cut into chunks, each of which is read only once. */
export function measure(text: SharedText): Measure {
  if (typeof text === "string") {
    const { low, high, bytes } = withUtf8(text, sumsOf);
    return { id: join(low, high ^ bytes), bytes };
  }
  let low = 0;
  let high = 0;
  let bytes = 0;
  for (const chunk of text.chunks) {
    const next = sumsOfChunk(chunk);
    if (!next) return measure(String(text));
    low = (Math.imul(low, next.lowPower) + next.low) | 0;
    high = (Math.imul(high, next.highPower) + next.high) | 0;
    bytes += next.bytes;
  }
  return { id: join(low, high ^ bytes), bytes };
}

export const utf8Length = (text: SharedText): number =>
  typeof text === "string" ? withUtf8(text, (_, bytes) => bytes) : measure(text).bytes;

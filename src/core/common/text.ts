import type { SharedText } from "./rope.ts";
import { type Chunk, chunksOf, partOf } from "./rope.ts";

const encoder = new TextEncoder();

/** Holds the UTF-8 of any chunk. */
const scratch = new Uint8Array(2 ** 16);

/** Lends `use` the text's UTF-8, which is the first `length` of `bytes`. A loop over bytes is several times quicker than one over characters. */
export function withUtf8<T>(text: string, use: (bytes: Uint8Array, length: number) => T): T {
  if (3 * text.length <= scratch.length) return use(scratch, encoder.encodeInto(text, scratch).written);
  const bytes = encoder.encode(text);
  return use(bytes, bytes.length);
}

/** A copy that does not keep alive the larger string that it was sliced from. */
export const detach = (text: string): string => ` ${text}`.slice(1);

const isLowSurrogate = (text: SharedText, at: number): boolean =>
  (text.slice(at, at + 1).charCodeAt(0) & 0xfc00) === 0xdc00;

// Equal slices compare at memory speed, far faster than character by character.
const STRIDE = 512;

function sameAtStart(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let length = 0;
  if (a.slice(0, most) === b.slice(0, most)) return most;
  while (length + STRIDE <= most && a.slice(length, length + STRIDE) === b.slice(length, length + STRIDE))
    length += STRIDE;
  while (length < most && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length;
}

function sameAtEnd(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  const stride = (text: string, length: number) => text.slice(text.length - length - STRIDE, text.length - length);
  let length = 0;
  while (length + STRIDE <= most && stride(a, length) === stride(b, length)) length += STRIDE;
  while (length < most && a.charCodeAt(a.length - length - 1) === b.charCodeAt(b.length - length - 1)) length++;
  return length;
}

/** Reads two texts in step from one end, and passes over the chunks that they share. */
function sameLength(a: SharedText, b: SharedText, fromEnd: boolean): number {
  const same = fromEnd ? sameAtEnd : sameAtStart;
  if (typeof a === "string" && typeof b === "string") return same(a, b);
  const [left, right] = [chunksOf(a), chunksOf(b)];
  const step = fromEnd ? -1 : 1;
  let [i, j] = fromEnd ? [left.length - 1, right.length - 1] : [0, 0];
  let [x, y, length] = ["", "", 0];
  for (;;) {
    for (; !x && left[i]; i += step) x = (left[i] as Chunk).text;
    for (; !y && right[j]; j += step) y = (right[j] as Chunk).text;
    const run = x === y ? x.length : same(x, y);
    length += run;
    if (!run || run < Math.min(x.length, y.length)) return length;
    x = fromEnd ? x.slice(0, x.length - run) : x.slice(run);
    y = fromEnd ? y.slice(0, y.length - run) : y.slice(run);
  }
}

export const isSameText = (a: SharedText, b: SharedText): boolean =>
  a === b || (a.length === b.length && sameLength(a, b, false) === a.length);

/** The length of the common start, in whole characters. */
export function commonPrefix(a: SharedText, b: SharedText): number {
  const length = sameLength(a, b, false);
  return length > 0 && (isLowSurrogate(a, length) || isLowSurrogate(b, length)) ? length - 1 : length;
}

/** The length of the common end, in whole characters, leaving the first `skip` characters of both alone. */
export function commonSuffix(a: SharedText, b: SharedText, skip: number): number {
  const most = Math.min(a.length, b.length) - skip;
  const length = most > 0 ? Math.min(most, sameLength(a, b, true)) : 0;
  return length > 0 && isLowSurrogate(a, a.length - length) ? length - 1 : length;
}

/** How many characters of a long text are looked for, before all the rest is compared. */
const PROBE = 128;

/** Where `part` first stands in `text`, or -1. Of a long one, only the first place that opens like it is tried. */
export function placeOfText(text: SharedText, part: SharedText): number {
  if (part.length > text.length) return -1;
  if (typeof part === "string") return String(text).indexOf(part);
  const at = text.slice(0, text.length - part.length + PROBE).indexOf(part.slice(0, PROBE));
  return at >= 0 && isSameText(partOf(text, at, at + part.length), part) ? at : -1;
}

/** Moves an offset that would split a character back to its start. */
export const atCharacter = (text: SharedText, offset: number): number =>
  offset - Number(offset > 0 && isLowSurrogate(text, offset));

/** A slice that splits no character. */
export const sliceWhole = (text: SharedText, start: number, end = text.length): string =>
  text.slice(atCharacter(text, start), atCharacter(text, end));

export const clip = (text: string, most: number): string =>
  text.length > most ? `${sliceWhole(text, 0, most - 1)}…` : text;

export const fromBase64 = (text: string): Uint8Array => {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
};

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Keeps a leading U+FEFF, which may be the very byte that changed. */
export const fromUtf8 = (bytes: Uint8Array): string => decoder.decode(bytes);
export const toUtf8 = (text: string): Uint8Array => encoder.encode(text);

import { LONGEST_DIVIDER, SHORTEST_PASSAGE } from "../core/common/rope.ts";

export const MAX_CHUNK = 16_384;
/** Each chunk of each request costs a look-up or two, and each change costs a chunk or two read anew. */
const MIN_CHUNK = 256;
/** A cut is made at one place in two to this power. */
const CUT_BITS = 9;
/** Encoded data is replaced whole or not at all, so it does with longer chunks. */
const DATA_CUT_BITS = 12;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const LETTER_N = 0x6e;

export interface Cut {
  end: number;
  endsNearDivider: boolean;
  endsText: boolean;
}

/**
 * Where the chunk that starts at `start` ends. A rolling hash of the last 32 bytes chooses the place, unless a divider
 * comes first. With `inString`, the bytes are the inside of a JSON string.
 */
export function cutAfter(bytes: Uint8Array, start: number, inString: boolean, followsDivider: boolean): Cut {
  const earliest = start + MIN_CHUNK;
  const latest = Math.min(bytes.length, start + MAX_CHUNK - 2 * LONGEST_WAIT);
  let rolling = 0;
  let lineEnd = start - LONGEST_DIVIDER;
  let divider = followsDivider ? start : start - SHORTEST_PASSAGE;
  let at = start;
  while (at < latest) {
    const byte = bytes[at] as number;
    if (
      rolling >>> (32 - CUT_BITS) === 0 &&
      at >= earliest &&
      (rolling >>> (32 - DATA_CUT_BITS) === 0 || !isData(bytes, at))
    )
      break;
    rolling = ((rolling << 1) + Math.imul(byte, 0x9e3779b1)) | 0;
    if (inString && byte === QUOTE) break;
    if (byte !== BACKSLASH) {
      at++;
      continue;
    }
    // In a string, the body's own escapes are escaped once more.
    const endsLine = inString ? bytes[at + 1] === BACKSLASH && bytes[at + 2] === LETTER_N : bytes[at + 1] === LETTER_N;
    at += endsLine && inString ? 3 : escapeLength(bytes, at);
    if (!endsLine) continue;
    if (at - lineEnd <= LONGEST_DIVIDER) {
      if (at - divider >= SHORTEST_PASSAGE) return cutAt(bytes, at, inString, true);
      divider = at;
    }
    lineEnd = at;
  }
  for (const last = at + LONGEST_WAIT; at < bytes.length && !(inString && bytes[at] === QUOTE); ) {
    const isInCharacter = ((bytes[at] as number) & 0xc0) === 0x80;
    if (isInCharacter ? at >= last + 3 : at >= last || !mayBeInEscape(bytes, at)) break;
    at += inString && bytes[at] === BACKSLASH ? escapeLength(bytes, at) : 1;
  }
  return cutAt(bytes, Math.min(at, bytes.length), inString, divider > start && at - divider < SHORTEST_PASSAGE);
}

const cutAt = (bytes: Uint8Array, end: number, inString: boolean, endsNearDivider: boolean): Cut => ({
  end,
  endsNearDivider,
  endsText: end >= bytes.length || (inString && bytes[end] === QUOTE),
});

/** No word is as long as this. */
const DATA_RUN = 32;

const isData = (bytes: Uint8Array, end: number) =>
  bytes.subarray(end - DATA_RUN, end).every((byte) => byte >= 0x2b && byte <= 0x7a && byte !== BACKSLASH);

/** How far a cut moves on to spare a character or an escape of the body's own. */
const LONGEST_WAIT = 16;

const escapeLength = (bytes: Uint8Array, at: number) => (bytes[at + 1] === 0x75 ? 6 : 2);

const SECOND_HALF = /^\\+ud[c-f]/i;

function mayBeInEscape(bytes: Uint8Array, at: number): boolean {
  if (bytes[at] === BACKSLASH)
    return bytes[at - 1] === BACKSLASH || SECOND_HALF.test(String.fromCharCode(...bytes.subarray(at, at + 5)));
  for (let back = 1; back <= "\\u123".length; back++) if (bytes[at - back] === BACKSLASH) return true;
  return false;
}

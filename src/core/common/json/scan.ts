export const MAX_DEPTH = 200;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export const CUT = -1;
export const TOO_DEEP = -2;

/** The offset after the JSON string that opens at `start`, or CUT. */
export function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at + 1;
  }
  return CUT;
}

/** The offset after the JSON value that opens at `start`, or CUT or TOO_DEEP. It does not validate the value. */
export function valueEnd(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = stringEnd(text, at) - 1;
      if (at < 0) return CUT;
      if (depth === 0) return at + 1;
    } else if (code === 0x7b || code === 0x5b) {
      if (++depth > MAX_DEPTH) return TOO_DEEP;
    } else if (code === 0x7d || code === 0x5d) {
      if (depth === 0) return at;
      if (--depth === 0) return at + 1;
    } else if (depth === 0 && (code === 0x2c || code <= 0x20)) {
      return at;
    }
  }
  return CUT;
}

export function skipSpace(text: string, start: number): number {
  let at = start;
  while (text.charCodeAt(at) <= 0x20 || text.charCodeAt(at) === 0xfeff) at++;
  return at;
}

/** Where character `index` of a string's value stands in its JSON spelling, which opens at `start`. */
export function spelledAt(text: string, start: number, index: number): number {
  let at = start + 1;
  for (let seen = 0; seen < index; seen++) {
    at += text.charCodeAt(at) !== BACKSLASH ? 1 : text[at + 1] === "u" ? 6 : 2;
  }
  return at;
}

export function tryParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

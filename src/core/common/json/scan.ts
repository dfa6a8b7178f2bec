export const MAX_DEPTH = 200;

const BACKSLASH = 0x5c;

export const CUT = -1;

/** The offset after the JSON string that opens at `start`, or CUT. */
export function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (at - backslashes > start + 1 && text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at + 1;
  }
  return CUT;
}

export function skipSpace(text: string, start: number): number {
  let at = start;
  while (text.charCodeAt(at) <= 0x20 || text.charCodeAt(at) === 0xfeff) at++;
  return at;
}

/** Where character `index` of a string's value stands in its spelling, which is given without quotes. */
export function spelledAt(spelling: string, index: number): number {
  let at = index;
  for (let next = spelling.indexOf("\\"); next >= 0 && next < at; ) {
    const length = spelling[next + 1] === "u" ? 6 : 2;
    at += length - 1;
    next = spelling.indexOf("\\", next + length);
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

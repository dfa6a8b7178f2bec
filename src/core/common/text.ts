const encoder = new TextEncoder();

export const utf8Length = (text: string): number => encoder.encode(text).length;

/** A copy that does not keep alive the larger string that it was sliced from. */
export const detach = (text: string): string => ` ${text}`.slice(1);

const isLowSurrogate = (text: string, at: number): boolean => (text.charCodeAt(at) & 0xfc00) === 0xdc00;

// Equal slices compare at memory speed, far faster than character by character.
const STRIDE = 512;

/** The length of the common start, in whole characters. */
export function commonPrefix(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let length = 0;
  while (length + STRIDE <= most && a.slice(length, length + STRIDE) === b.slice(length, length + STRIDE))
    length += STRIDE;
  while (length < most && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length > 0 && (isLowSurrogate(a, length) || isLowSurrogate(b, length)) ? length - 1 : length;
}

/** The length of the common end, in whole characters, leaving the first `skip` characters of both alone. */
export function commonSuffix(a: string, b: string, skip: number): number {
  const most = Math.min(a.length, b.length) - skip;
  const stride = (text: string, length: number) => text.slice(text.length - length - STRIDE, text.length - length);
  let length = 0;
  while (length + STRIDE <= most && stride(a, length) === stride(b, length)) length += STRIDE;
  while (length < most && a.charCodeAt(a.length - length - 1) === b.charCodeAt(b.length - length - 1)) length++;
  return length > 0 && isLowSurrogate(a, a.length - length) ? length - 1 : length;
}

/** Moves an offset that would split a character back to its start. */
export const atCharacter = (text: string, offset: number): number =>
  offset - Number(offset > 0 && isLowSurrogate(text, offset));

/** A slice that splits no character. */
export const sliceWhole = (text: string, start: number, end = text.length): string =>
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

/** A 53-bit hash: wide enough to stand for a text within one session. Not cryptographic. */
export function hash(text: string, seed = 0): number {
  let low = 0x2f6b1d47 ^ seed;
  let high = 0x51c3a9e5 ^ (seed / 2 ** 32);
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    low = Math.imul(low ^ code, 0x9e3779b1);
    high = Math.imul(((high << 13) | (high >>> 19)) ^ code, 0x5f356495);
  }
  return join(low, high);
}

/** The hash of a sequence, from the hash of all but its last element and the hash of that element. */
export const chain = (before: number, next: number): number =>
  join(Math.imul(before | 0, 0x9e3779b1) ^ next, Math.imul((before / 2 ** 32) | 0, 0x5f356495) ^ (next / 2 ** 32));

export function join(low: number, high: number): number {
  const mixed = scramble(low ^ scramble(high));
  return (scramble(high + mixed) >>> 11) * 2 ** 32 + (mixed >>> 0);
}

function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** A few characters that tell two values apart and are too few to give either away. */
export const fingerprint = (text: string, length: number): string =>
  hash(text).toString(36).padStart(length, "0").slice(-length);

import { fromUtf8 } from "../core/common/text.ts";
import { MAX_RECORD } from "./limits.ts";

/** A chunk may be written over once the next but one has been asked for, so whoever keeps it longer copies it. */
export type Bytes = AsyncIterable<Uint8Array>;

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function concat(parts: Uint8Array[]): Uint8Array {
  if (parts.length === 1 && parts[0]) return parts[0];
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** The first `length` bytes or more, and the whole stream again. `close` lets go of a stream that is left unread. */
export async function peek(bytes: Bytes, length: number) {
  const source = bytes[Symbol.asyncIterator]();
  const first: Uint8Array[] = [];
  for (let held = 0; held < length; ) {
    const next = await source.next();
    if (next.done) break;
    first.push(next.value);
    held += next.value.length;
  }
  const head = concat(first);
  async function* whole(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => source };
  }
  return { head, whole: whole(), close: async () => void (await source.return?.()) };
}

/** Gathers parts, and lets go of them all once they pass a limit. */
export class Gathered {
  private parts: Uint8Array[] = [];
  length = 0;

  constructor(private readonly limit: number) {}

  add(part: Uint8Array): void {
    this.length += part.length;
    if (this.length > this.limit) this.parts = [];
    else this.parts.push(new Uint8Array(part));
  }

  /** Null if they passed the limit. It then starts anew. */
  take(): Uint8Array | null {
    const whole = this.length > this.limit ? null : concat(this.parts);
    this.parts = [];
    this.length = 0;
    return whole;
  }
}

/** Null, and no further reading, once past the limit. */
export async function gather(bytes: Bytes | Iterable<Uint8Array>, limit: number): Promise<Uint8Array | null> {
  const gathered = new Gathered(limit);
  for await (const chunk of bytes) {
    gathered.add(chunk);
    if (gathered.length > limit) break;
  }
  return gathered.take();
}

/** Null stands for a line too long to hold. */
export async function* linesOf(bytes: Bytes): AsyncIterable<string | null> {
  const line = new Gathered(MAX_RECORD);
  const finish = () => {
    const whole = line.take();
    return whole && fromUtf8(whole);
  };
  for await (const chunk of bytes) {
    let start = 0;
    for (let end = chunk.indexOf(0x0a); end >= 0; end = chunk.indexOf(0x0a, start)) {
      line.add(chunk.subarray(start, end));
      yield finish();
      start = end + 1;
    }
    line.add(chunk.subarray(start));
  }
  yield finish();
}

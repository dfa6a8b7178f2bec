import { fromUtf8 } from "../../core/common/text.ts";
import { type Bytes, Gathered } from "../bytes.ts";
import { MAX_RECORD } from "../limits.ts";

export type Found = { json: string } | { flaw: string };

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const NEWLINE = 0x0a;
const OPEN = 0x7b;
const CLOSE = 0x7d;
const LIST = 0x5b;
const COMMA = 0x2c;
const CUT = { flaw: "it is damaged or was cut off" };

/**
 * Streams the JSON objects that stand `wanted` braces deep. Only braces count, so JSON Lines, a list and
 * indented objects all read alike. After a line that breaks off, it starts afresh at the next.
 */
export async function* objectsAt(bytes: Bytes, wanted: number): AsyncIterable<Found> {
  const scanner = new Scanner(wanted);
  for await (const chunk of bytes) yield* scanner.push(chunk);
  if (scanner.depth > 0) yield CUT;
}

class Scanner {
  depth = 0;
  private inString = false;
  private escaped = false;
  private atLineStart = true;
  /** Line breaks within the outermost object. */
  private lines = 0;
  /** The last byte that was not white space. */
  private last = 0;
  private readonly object = new Gathered(MAX_RECORD);

  constructor(private readonly wanted: number) {}

  push(bytes: Uint8Array): Found[] {
    const found: Found[] = [];
    let start = 0;
    const breakOff = () => {
      found.push(CUT);
      this.object.take();
      this.depth = 0;
      this.inString = false;
    };
    for (let at = 0; at < bytes.length; at++) {
      if (this.inString) {
        at = this.skipString(bytes, at);
        if (bytes[at] === NEWLINE) breakOff();
        else if (at < bytes.length) this.inString = false;
        continue;
      }
      const byte = bytes[at] as number;
      if (byte === QUOTE) this.inString = this.depth > 0;
      else if (byte === OPEN) {
        if (this.depth > 0 && this.atLineStart && !this.mayGoOn()) breakOff();
        if (this.depth === 0) this.lines = 0;
        if (++this.depth === this.wanted) start = at;
      } else if (byte === CLOSE && this.depth > 0 && this.depth-- === this.wanted) {
        this.object.add(bytes.subarray(start, at + 1));
        const whole = this.object.take();
        found.push(whole ? { json: fromUtf8(whole) } : { flaw: "it is over the limit of 192 MB" });
      }
      this.atLineStart = byte === NEWLINE;
      if (this.atLineStart) this.lines++;
      if (byte > 0x20) this.last = byte;
    }
    if (this.depth >= this.wanted) this.object.add(bytes.subarray(start));
    return found;
  }

  /** Whether a brace at the start of a line can be an element of a list, in JSON that is laid out with no indent. */
  private mayGoOn(): boolean {
    return (this.last === LIST || this.last === COMMA) && this.lines > 1;
  }

  /** The offset of the closing quote, of a line break that shows there is none, or of the end. */
  private skipString(bytes: Uint8Array, from: number): number {
    let { escaped } = this;
    let at = from;
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === NEWLINE || (byte === QUOTE && !escaped)) break;
      escaped = byte === BACKSLASH && !escaped;
    }
    this.escaped = escaped && at === bytes.length;
    return at;
  }
}

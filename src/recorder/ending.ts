import type { IncomingHttpHeaders } from "node:http";
import { Transform } from "node:stream";
import type { CallCopy } from "./call.ts";
import { decoderFor, isEncoded } from "./encodings.ts";

/** The events at which clients stop reading, without waiting for the connection's own end. */
export const LAST_TYPE = /message_stop|response\.(?:completed|incomplete|failed)/.source;
const LAST_EVENT = new RegExp(`\\n(?:event: ?(?:${LAST_TYPE})\\r?\\n|data: ?\\{"type": ?"(?:${LAST_TYPE})")`);
const DONE = /\ndata: ?\[DONE\]/;
const EVENT_END = /\n\r?\n/;
/** Longer than any of those marks, since a chunk may end within one. */
const OVERLAP = 48;

/**
 * Copies a response and passes it on at once, but for the chunk that ends it, which waits until the call is stored.
 * So no client sees a call finish that a kill could still lose.
 */
export function holdEnding(headers: IncomingHttpHeaders, copy: CallCopy): Transform {
  const endsStream = lastEventTest();
  let left = Number(headers["content-length"]);
  let ended = false;
  const read = contentReader(headers["content-encoding"], (content) => {
    copy.addResponse(content);
    ended ||= endsStream(content);
    return !copy.isTooLarge;
  });
  return new Transform({
    transform(chunk: Buffer, _, done) {
      left -= chunk.length;
      read(chunk, () => (ended || left <= 0 ? copy.store().then(() => done(null, chunk)) : done(null, chunk)));
    },
    flush(done) {
      copy.store().then(() => done());
    },
  });
}

function lastEventTest(): (content: Buffer) => boolean {
  let tail = "\n";
  let closing = false;
  return (content) => {
    let text = tail + content.toString("latin1");
    const last = closing ? -1 : text.search(LAST_EVENT);
    if (last >= 0) [closing, text] = [true, text.slice(last + 1)];
    tail = text.slice(-OVERLAP);
    return DONE.test(text) || (closing && EVENT_END.test(text));
  };
}

/** Gives each chunk's content to `take`, for as long as that wants more, and then goes on. */
function contentReader(encoding: string | undefined, take: (content: Buffer) => boolean) {
  const decoder = decoderFor(encoding);
  let next: (() => void) | undefined;
  const goOn = () => {
    const waiting = next;
    next = undefined;
    waiting?.();
  };
  // What cannot be decoded is recorded as missing, or as cut short.
  decoder?.on("data", (content) => take(content) || decoder.destroy());
  decoder?.on("error", goOn).on("close", goOn);

  return (chunk: Buffer, then: () => void): void => {
    if (!isEncoded(encoding)) take(chunk);
    next = then;
    if (decoder?.writable) decoder.write(chunk, goOn);
    else goOn();
  };
}

import { createParser } from "eventsource-parser";
import { Gathered } from "../capture/bytes.ts";
import type { Entry } from "../capture/har/types.ts";
import { MAX_BODY } from "../capture/limits.ts";

/** A call as it crossed the wire, credentials and all. It never leaves memory. */
export interface Call {
  /** Ties it to the parts that went ahead. */
  id: number;
  startedAt: number;
  method: string;
  url: string;
  requestHeaders: string[];
  /** Still compressed, if it was. Null when it was over the size limit. */
  request: Uint8Array | null;
  /** 0 when no response arrived. */
  status: number;
  responseHeaders: string[];
  /** Decoded, and without the parts that went ahead. Null when it was over the size limit. */
  response: Uint8Array | null;
  /** The first events of a stream, which tell when its first token came. */
  opening: NonNullable<Entry["_eventSourceMessages"]>;
  headersMs: number | undefined;
  totalMs: number;
}

export type CallHead = Pick<Call, "method" | "url" | "requestHeaders">;

/** Where the copies of calls go. */
export interface Destination {
  /** Takes whole events of a stream that is still open. */
  addPart(id: number, head: CallHead, events: Uint8Array): void;
  /** Resolves once the call is safe from a kill, and never rejects. */
  store(call: Call): Promise<void>;
}

/** A stream is masked and packed in parts of this size as it passes, so that its end leaves little to wait for. */
const PART_SIZE = 32 * 1024;
const OPENING_EVENTS = 40;

/** Keeps a copy of a call as it passes, with as little work as can be on the thread that passes it. */
export class CallCopy {
  private static count = 0;
  private readonly id = CallCopy.count++;
  readonly request = new Gathered(MAX_BODY);
  private readonly startedAt = Date.now();
  private readonly start = performance.now();
  private answer: Pick<Call, "status" | "responseHeaders" | "headersMs"> = {
    status: 0,
    responseHeaders: [],
    headersMs: undefined,
  };
  private readonly response = new Gathered(MAX_BODY);
  private received = 0;
  private nextPart = Number.POSITIVE_INFINITY;
  private readonly opening: Call["opening"] = [];
  private readonly parser = createParser({
    onEvent: ({ event, data }) =>
      this.opening.push({ time: (this.startedAt + this.elapsed) / 1000, eventName: event, data }),
  });
  private isStream = false;
  private stored: Promise<void> | undefined;

  constructor(
    private readonly head: CallHead,
    private readonly destination: Destination,
  ) {}

  get isAnswered(): boolean {
    return this.answer.status !== 0;
  }

  get isTooLarge(): boolean {
    return this.received > MAX_BODY;
  }

  private get elapsed(): number {
    return performance.now() - this.start;
  }

  startResponse(status: number, responseHeaders: string[], isStream: boolean): void {
    this.answer = { status, responseHeaders, headersMs: this.elapsed };
    this.isStream = isStream;
    if (isStream) this.nextPart = PART_SIZE;
  }

  addResponse(content: Buffer): void {
    this.received += content.length;
    if (this.stored || this.isTooLarge) return;
    if (this.isStream && this.opening.length < OPENING_EVENTS) this.parser.feed(content.toString());
    this.response.add(content);
    if (this.response.length >= this.nextPart) this.sendPart();
  }

  /** Only the first call counts. */
  store(): Promise<void> {
    this.stored ??= this.destination.store({
      id: this.id,
      ...this.head,
      ...this.answer,
      startedAt: this.startedAt,
      totalMs: this.elapsed,
      request: this.request.take(),
      response: this.isTooLarge ? null : this.response.take(),
      opening: this.opening.slice(0, OPENING_EVENTS),
    });
    return this.stored;
  }

  /** Cuts between events, where no credential can be split, and leaves the last event for the end. */
  private sendPart(): void {
    const taken = this.response.take() ?? new Uint8Array();
    const bytes = Buffer.from(taken.buffer, taken.byteOffset, taken.length);
    const cut = Math.max(...["\n\n", "\n\r\n"].map((end) => endOfLast(bytes, end)));
    if (cut) this.destination.addPart(this.id, this.head, bytes.subarray(0, cut));
    this.response.add(bytes.subarray(cut));
    // Doubling keeps one huge event from being searched over and over.
    this.nextPart = Math.max(PART_SIZE, 2 * this.response.length);
  }
}

/** Where the last `mark` ends that has something after it; 0 if there is none. */
function endOfLast(bytes: Buffer, mark: string): number {
  const at = bytes.lastIndexOf(mark, -mark.length - 1);
  return at < 0 ? 0 : at + mark.length;
}

import { MAX_BODY } from "../../capture/limits.ts";
import { MAX_FRAMES, PROMPT_KEY } from "../../capture/signs.ts";
import { BINARY_TYPE, CHARACTERS_PER_READING } from "./constants.ts";
import { outbox } from "./outbox.ts";
import type { CallEvent, RequestEvent, ResponseEvent } from "./protocol.ts";

/** A response whose request was not seen is reported only if it has one of these keys, and early. */
const ANSWER_KEY = /"(model|modelVersion|usage|usageMetadata)"\s*:/;
const ANSWER_KEY_WITHIN = 2 ** 16;

/** Searching and handing over a large body take milliseconds, so they wait this long for a quick answer to begin. */
const LARGE_BODY = 2 ** 16;
const LARGE_BODY_DELAY_MS = 100;

/** The calls that have not ended, each with its window. */
export const openCalls = new Map<WatchedCall, Window>();
let calls = 0;

/** The calls whose request has not gone to the outbox yet. */
export const waitingCalls = new Set<WatchedCall>();

/** A quick look, while the page waits. A large body is searched later. */
export const mayBePrompt = (body: string): boolean =>
  body.length > LARGE_BODY ? body.length <= MAX_BODY && /^\s*\{/.test(body) : PROMPT_KEY.test(body);

/** An error's stack is put into words only when it is read. */
type RequestHead = Omit<RequestEvent, "type" | "stack"> & { origin: Error };

/** One request of the page's. Its events are held back until it shows a sign of being an LLM call. */
export class WatchedCall {
  /** How many copies of the response the page could still read. Cancelling the last one ends the call. */
  copies = 1;
  readonly #id = `${outbox.document} ${calls++}`;
  readonly #startedAt = Date.now();
  readonly #requestSeen: boolean;
  #held: [CallEvent, at: number][] | null = [];
  #request?: { head: RequestHead; body: string; dueAt: number };
  #serial = 0;
  #heldText = "";
  #decode: (bytes: Uint8Array) => string = utf8Decoder();
  #bytes = 0;

  constructor(window: Window, { requestSeen }: { requestSeen: boolean }) {
    this.#requestSeen = requestSeen;
    openCalls.set(this, window);
  }

  get open(): boolean {
    return openCalls.has(this);
  }

  request(head: RequestHead, body: string): void {
    this.#request = { head, body, dueAt: performance.now() + (body.length > LARGE_BODY ? LARGE_BODY_DELAY_MS : 0) };
    waitingCalls.add(this);
  }

  /** Runs when the extension reads, and so never in a task of the page's own. */
  sendRequestIfDue(): void {
    if (!this.#request || (this.open && this.#bytes === 0 && performance.now() < this.#request.dueAt)) return;
    const {
      head: { origin, ...head },
      body,
    } = this.#request;
    this.#request = undefined;
    waitingCalls.delete(this);
    if (PROMPT_KEY.test(body)) {
      this.#send({ type: "body", text: body }, this.#startedAt);
      this.#send({ type: "request", ...head, stack: String(origin.stack) }, this.#startedAt);
      this.#release();
    } else this.drop();
  }

  respond(response: Omit<ResponseEvent, "type">): void {
    if (response.headers.some(([name, value]) => name === "content-type" && BINARY_TYPE.test(value))) {
      this.#decode = (bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
    }
    this.#tell({ type: "response", ...response });
  }

  /** Takes the bytes that a copy of the response has at `offset`, unless another copy has given them. */
  addBytes(bytes: Uint8Array, offset: number): void {
    const fresh = bytes.subarray(this.#bytes - offset);
    this.#bytes += fresh.length;
    if (this.open) this.addText(this.#decode(fresh));
    if (this.#bytes > MAX_BODY) this.drop();
  }

  addText(text: string): void {
    this.#tell({ type: "text", text });
    if (this.#requestSeen || !this.#held || !this.open) return;
    this.#heldText += text;
    if (ANSWER_KEY.test(this.#heldText)) this.#release();
    else if (this.#heldText.length > ANSWER_KEY_WITHIN) this.drop();
  }

  /** Ends the call with a response that the page has read in one go. */
  finish(whole: string | Uint8Array): void {
    if (typeof whole !== "string") this.addBytes(whole, 0);
    else if (this.#bytes > 0) this.addBytes(new TextEncoder().encode(whole), 0);
    else this.addText(whole.slice(0, MAX_BODY + 1));
    this.end("complete");
  }

  cancelCopy(): void {
    if (--this.copies === 0) this.end("cut");
  }

  end(how: Extract<CallEvent, { type: "end" }>["how"]): void {
    this.#tell({ type: "end", how });
    this.drop();
  }

  /** Says no more of this call, which leaves the rest to DevTools. */
  drop(): void {
    openCalls.delete(this);
  }

  #tell(event: CallEvent): void {
    if (!outbox.listening) this.drop();
    if (!this.open) return;
    if (this.#held) this.#held.push([event, Date.now()]);
    else this.#send(event, Date.now());
  }

  #send(event: CallEvent, at: number): void {
    for (const part of inParts(event)) outbox.add({ ...part, call: this.#id, serial: ++this.#serial, at });
  }

  #release(): void {
    for (const [event, at] of this.#held ?? []) this.#send(event, at);
    this.#held = null;
    this.#heldText = "";
  }
}

function* inParts(event: CallEvent): Generator<CallEvent> {
  if (!("text" in event)) return yield event;
  for (let from = 0; from < event.text.length; from += CHARACTERS_PER_READING) {
    yield { ...event, text: event.text.slice(from, from + CHARACTERS_PER_READING) };
  }
}

function utf8Decoder(): (bytes: Uint8Array) => string {
  const decoder = new TextDecoder();
  return (bytes) => decoder.decode(bytes, { stream: true });
}

/** For a call of which DevTools gives no stack. V8 would stop at ten frames, inside any SDK. */
export function markOrigin(): Error {
  const limit = Error.stackTraceLimit;
  if (limit !== undefined) Reflect.set(Error, "stackTraceLimit", 2 * MAX_FRAMES);
  const origin = new Error();
  if (limit !== undefined) Reflect.set(Error, "stackTraceLimit", limit);
  return origin;
}

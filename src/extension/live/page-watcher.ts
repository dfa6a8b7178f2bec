import { sleep } from "../../store/time.ts";
import { listResources, onNavigated, onResourceAdded } from "../devtools-api.ts";
import type { Reading, Receipt } from "../in-page/protocol.ts";
import { readFrame } from "./page-reader.ts";

// A page cannot call an extension that has no permission for it, so the extension asks.

/** Calls that end together share a reading. */
const LEAST_PAUSE_MS = 10;
/** The pause grows with the time since the last call or navigation, so that a quiet page costs next to nothing. */
const PAUSE_PER_QUIET_MS = 1 / 30;
const MOST_PAUSE_MS = 250;

/** A frame that cannot be reached for this long has gone. Until then its next document may bring its last events. */
const GONE_AFTER_MS = 3000;

export interface PageListener {
  onReading(reading: Reading): void;
  onDocumentGone(document: string, last: { readAt: number; isTop: boolean }): void;
  /** `readAt` has moved on. */
  onCaughtUp(): void;
  /** Whether the top frame can be read. */
  onReach(reached: boolean): void;
  onError(error: unknown): void;
}

/** Keeps the script in the inspected page and in its frames, and passes on what it has seen. */
export class PageWatcher {
  readonly #listener: PageListener;
  /** When each frame was last read to the end. The top one has no address here. */
  readonly #readAt = new Map<string | undefined, number>();
  /** Each ends a frame's pause. */
  readonly #wakers = new Map<string | undefined, () => void>();
  #navigatedAt = 0;

  constructor(listener: PageListener) {
    this.#listener = listener;
  }

  /** All that the page did before this time has been passed on. */
  get readAt(): number {
    return Math.min(...this.#readAt.values());
  }

  /** Reads every frame without delay. */
  wake(): void {
    for (const wake of this.#wakers.values()) wake();
  }

  async start(): Promise<void> {
    onNavigated.addListener(() => {
      this.#navigatedAt = Date.now();
      this.wake();
    });
    const followDocument = ({ type, url }: { type: string; url: string }) => {
      if (type === "document" && url && !this.#readAt.has(url)) void this.#follow(url);
    };
    void this.#follow(undefined);
    onResourceAdded?.addListener(followDocument);
    (await listResources()).forEach(followDocument);
  }

  async #read(frameUrl: string | undefined, receipt?: Receipt): ReturnType<typeof readFrame> {
    const reading = await readFrame(frameUrl, receipt);
    if (reading) this.#listener.onReading(reading);
    return reading;
  }

  async #follow(frameUrl: string | undefined): Promise<void> {
    const isTop = frameUrl === undefined;
    let last: { document?: string; readAt: number } = { readAt: Date.now() };
    let receipt: Receipt | undefined;
    let newsAt = Date.now();
    const moveTo = (document?: string) => {
      if (last.document && last.document !== document) this.#listener.onDocumentGone(last.document, { ...last, isTop });
      last = { document, readAt: Date.now() };
    };

    for (this.#readAt.set(frameUrl, 0); ; ) {
      const askedAt = Date.now();
      const woken = new Promise<void>((wake) => this.#wakers.set(frameUrl, wake));
      const reading = await this.#read(frameUrl, receipt).catch((error) => this.#listener.onError(error));
      // The top frame's own address is among the documents too.
      if (!isTop && (reading === null || reading?.isTop)) break;
      if (reading) {
        if (isTop) this.#listener.onReach(true);
        receipt = { document: reading.document, count: reading.count };
        moveTo(reading.document);
        if (reading.events.length > 0) newsAt = askedAt;
      } else if (askedAt - last.readAt > GONE_AFTER_MS) {
        if (!isTop) break;
        this.#listener.onReach(false);
        moveTo(undefined);
      }
      if (reading?.more) continue;
      if (reading || !last.document) this.#readAt.set(frameUrl, askedAt);
      this.#listener.onCaughtUp();
      const pause = Math.min(MOST_PAUSE_MS, (askedAt - Math.max(newsAt, this.#navigatedAt)) * PAUSE_PER_QUIET_MS);
      await sleep(LEAST_PAUSE_MS);
      await Promise.race([woken, sleep(pause)]);
    }
    moveTo(undefined);
    this.#readAt.delete(frameUrl);
    this.#wakers.delete(frameUrl);
  }
}

const SLICE_MS = 20;

/** Lets a long job share its thread: await `next` whenever the slice is `over`. */
export class TimeSlice {
  readonly #ms: number;
  #since = performance.now();

  constructor(ms = SLICE_MS) {
    this.#ms = ms;
  }

  get over(): boolean {
    return performance.now() - this.#since > this.#ms;
  }

  /** Waits on a message, since timers crawl in a page that is not on screen. */
  async next(): Promise<void> {
    const { port1, port2 } = new MessageChannel();
    await new Promise((resume) => {
      port1.onmessage = resume;
      port2.postMessage(null);
    });
    port1.close();
    this.#since = performance.now();
  }
}

/** Gives a trigger that runs the job once for any number of pulls, and on at most a twentieth of the thread's time. */
export function coalesce(job: () => unknown, leastDelayMs: number): () => void {
  let delay = leastDelayMs;
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    setTimeout(() => {
      waiting = false;
      const start = performance.now();
      job();
      delay = Math.max(leastDelayMs, 20 * (performance.now() - start));
    }, delay);
  };
}

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

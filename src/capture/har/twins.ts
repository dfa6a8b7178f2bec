import { fingerprint } from "../../core/common/hash.ts";
import type { Entry } from "./types.ts";

interface Half {
  key: string;
  viaWorker: boolean;
  start: number;
  end: number;
}

const REMEMBERED = 500;

/** Chromium logs a call that a service worker relays twice: as the page's request, and as the worker's within it. */
export class Twins {
  private readonly single: Half[] = [];

  /** Whether the other half of this call has been seen already. */
  isSecond(entry: Entry, body: string, start: number): boolean {
    const half = {
      key: `${body.length} ${fingerprint(body.slice(-512), 8)}`,
      viaWorker: entry.response._fetchedViaServiceWorker === true,
      start,
      end: start + (entry.time ?? 0),
    };
    const first = this.single.findIndex((other) => relays(other, half) || relays(half, other));
    if (first >= 0) this.single.splice(first, 1);
    else if (this.single.push(half) > REMEMBERED) this.single.shift();
    return first >= 0;
  }
}

// Starts are rounded to the millisecond.
const relays = (page: Half, worker: Half) =>
  page.viaWorker &&
  !worker.viaWorker &&
  page.key === worker.key &&
  page.start - 1 <= worker.start &&
  worker.start <= page.end + 1;

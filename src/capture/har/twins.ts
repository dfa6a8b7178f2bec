import { measure } from "../../core/common/measure.ts";
import type { SharedText } from "../../core/common/rope.ts";
import type { Entry } from "./types.ts";

interface Half {
  key: number;
  viaWorker: boolean;
  start: number;
  end: number;
}

const REMEMBERED = 500;
/** With its length, the end of a body tells it from those sent at the same time. */
const END = 512;

/** Chromium logs a call that a service worker relays twice: as the page's request, and as the worker's within it. */
export class Twins {
  private readonly single: Half[] = [];
  private hasWorker = false;

  /** Whether the other half of this call has been seen already. */
  isSecond(entry: Entry, body: SharedText, start: number): boolean {
    const half = {
      key: body.length + measure(body.slice(-END)).id,
      viaWorker: entry.response._fetchedViaServiceWorker === true,
      start,
      end: start + (entry.time ?? 0),
    };
    this.hasWorker ||= half.viaWorker;
    const first = this.hasWorker ? this.single.findIndex((other) => relays(other, half) || relays(half, other)) : -1;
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

import { CHARACTERS_PER_READING, IDLE_AFTER_MS, MAX_UNREAD } from "./constants.ts";
import type { PageEvent } from "./protocol.ts";

const sizeOf = (event: PageEvent): number => ("text" in event ? event.text.length : 0);

/** Keeps events until the extension says that it has them, since a navigation can lose a reading on its way. */
class Outbox {
  /** Names this document to the extension, and starts the id of each of its calls. */
  readonly document = crypto.getRandomValues(new Uint32Array(2)).join("-");
  readonly events: PageEvent[] = [];
  usedWorker = false;
  usedSocket = false;
  /** How many events have been let go. */
  #received = 0;
  #size = 0;
  #readAt = performance.now();

  get listening(): boolean {
    return performance.now() - this.#readAt < IDLE_AFTER_MS && this.#size < MAX_UNREAD;
  }

  add(event: PageEvent): void {
    this.events.push(event);
    this.#size += sizeOf(event);
  }

  /** Lets go of the first `count` events that were ever added, or of all. */
  acknowledge(count = Infinity): void {
    this.#readAt = performance.now();
    for (const event of this.events.splice(0, count - this.#received)) {
      this.#received++;
      this.#size -= sizeOf(event);
    }
  }

  /** The oldest events, as many as one reading may hold. */
  next(): { events: PageEvent[]; count: number; more: boolean } {
    let [length, size] = [0, 0];
    for (const event of this.events) {
      if (size >= CHARACTERS_PER_READING) break;
      length++;
      size += sizeOf(event);
    }
    return { events: this.events.slice(0, length), count: this.#received + length, more: length < this.events.length };
  }
}

export const outbox = new Outbox();

import { type LogRecord, LogWriter } from "../capture/log.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { type Batch, toBatch } from "./batch.ts";
import type { SessionHead } from "./database.ts";
import { announce, listen, type StoreEvent } from "./events.ts";
import { holdSession } from "./locks.ts";
import { queue } from "./queue.ts";
import { appendBatches } from "./sessions.ts";

export interface Unsaved {
  count: number;
  reason: string;
}

/**
 * The one writer of a live session. Readers hear of a call only once it is stored, or has been reported as unsaved.
 * Unsaved calls stay in memory, and are tried again with each new call and whenever a session is deleted.
 */
export class SessionWriter {
  readonly #head: SessionHead;
  readonly #onUnsaved: (unsaved: Unsaved | null) => void;
  readonly #log = new LogWriter();
  readonly #inTurn = queue();
  readonly #fresh: LogRecord[] = [];
  readonly #held: Batch[] = [];
  #unsaved: Unsaved | null = null;
  #batches = 0;
  #closed = false;
  #finish = () => {};

  constructor(head: SessionHead, onUnsaved: (unsaved: Unsaved | null) => void) {
    this.#head = head;
    this.#onUnsaved = onUnsaved;
    const finished = new Promise<void>((resolve) => {
      this.#finish = resolve;
    });
    void finished.then(listen((event) => this.#hear(event)));
    void this.#inTurn(() => holdSession(head.id, finished));
  }

  append(exchange: Exchange): void {
    this.#fresh.push(this.#log.pack(exchange));
    this.#flush();
  }

  /** Lets go of the session as soon as all of it is stored. */
  close(): void {
    this.#closed = true;
    this.#flush();
  }

  #hear(event: StoreEvent): void {
    if (event.type === "removed") this.#flush();
    if (event.type === "reading" && event.sessionId === this.#head.id) {
      void this.#inTurn(async () => {
        for (const batch of this.#held) this.#announce(batch, false);
      });
    }
  }

  /** Calls that arrive during a write share the next one. */
  #flush(): void {
    void this.#inTurn(async () => {
      const records = this.#fresh.splice(0);
      const batch = records.length > 0 ? await toBatch(this.#head.id, this.#batches++, records) : null;
      if (batch) this.#held.push(batch);
      await this.#storeHeld();
      if (batch && this.#unsaved) this.#announce(batch, false);
      if (this.#closed && !this.#unsaved && this.#fresh.length === 0) this.#finish();
    });
  }

  async #storeHeld(): Promise<void> {
    const before = this.#unsaved;
    try {
      for (const batch of [...this.#held]) {
        await appendBatches(this.#head, [batch]);
        this.#held.shift();
        this.#announce(batch, true);
      }
      this.#unsaved = null;
    } catch (error) {
      this.#unsaved = {
        count: this.#held.reduce((sum, { calls }) => sum + calls, 0),
        reason: (error as Error).message,
      };
    }
    if (this.#unsaved !== before) this.#onUnsaved(this.#unsaved);
  }

  #announce(batch: Batch, stored: boolean): void {
    announce({ type: "batch", session: this.#head, batch, stored });
  }
}

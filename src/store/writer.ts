import { type LogRecord, LogWriter } from "../capture/log.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { type Batch, recordsOf, toBatch } from "./batch.ts";
import type { SessionHead } from "./database.ts";
import { announce, listen, type StoreEvent } from "./events.ts";
import { holdSession } from "./locks.ts";
import { queue } from "./queue.ts";
import { appendBatches, readLastBatches } from "./sessions.ts";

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
  readonly #held: Batch[] = [];
  #fresh = nothing();
  #unsaved: Unsaved | null = null;
  #batches = 0;
  /** How many texts earlier writers have given the session. */
  #earlierTexts = 0;
  #state: "open" | "closing" | "closed" = "open";
  #release = () => {};

  constructor(head: SessionHead, onUnsaved: (unsaved: Unsaved | null) => void) {
    this.#head = head;
    this.#onUnsaved = onUnsaved;
    const released = new Promise<void>((resolve) => {
      this.#release = resolve;
    });
    void released.then(listen((event) => this.#hear(event)));
    void this.#inTurn(async () => {
      await holdSession(head.id, released);
      // A write that does not follow on from what is stored is refused, so a failure here overwrites nothing.
      await this.#findEnd().catch((error: Error) => this.#setUnsaved({ count: 0, reason: error.message }));
    });
  }

  append(exchange: Exchange, recorderId?: string): void {
    this.#fresh.records.push(this.#log.pack(exchange));
    if (recorderId) this.#fresh.recorderIds.push(recorderId);
    this.#flush();
  }

  addNotice(text: string): void {
    this.#fresh.notices.push(text);
    this.#flush();
  }

  /** Lets go of the session as soon as all of it is stored. */
  close(): void {
    if (this.#state === "open") this.#state = "closing";
    this.#flush();
  }

  /** False once it has let go. The session then needs a new writer. */
  reopen(): boolean {
    if (this.#state === "closing") this.#state = "open";
    return this.#state === "open";
  }

  async #findEnd(): Promise<void> {
    const { count, lastWithCalls } = await readLastBatches(this.#head.id);
    const last = lastWithCalls && (await recordsOf(lastWithCalls)).at(-1);
    this.#batches = count;
    this.#earlierTexts = last ? last.firstText + last.texts.length : 0;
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
      const batch = await this.#takeFresh();
      if (batch) this.#held.push(batch);
      await this.#storeHeld();
      if (batch && this.#unsaved) this.#announce(batch, false);
      if (this.#state !== "closing" || this.#unsaved || !isEmpty(this.#fresh)) return;
      this.#state = "closed";
      this.#release();
    });
  }

  async #takeFresh(): Promise<Batch | undefined> {
    const { records, ...rest } = this.#fresh;
    if (isEmpty(this.#fresh)) return;
    this.#fresh = nothing();
    const renumbered = records.map((record) => afterTexts(this.#earlierTexts, record));
    return { ...(await toBatch(this.#head.id, this.#batches++, renumbered)), ...rest };
  }

  async #storeHeld(): Promise<void> {
    try {
      for (const batch of [...this.#held]) {
        await appendBatches(this.#head, [batch]);
        this.#held.shift();
        this.#announce(batch, true);
      }
      this.#setUnsaved(null);
    } catch (error) {
      const count = this.#held.reduce((sum, { calls }) => sum + calls, 0);
      this.#setUnsaved({ count, reason: (error as Error).message });
    }
  }

  #setUnsaved(unsaved: Unsaved | null): void {
    if (unsaved !== this.#unsaved) this.#onUnsaved(unsaved);
    this.#unsaved = unsaved;
  }

  #announce(batch: Batch, stored: boolean): void {
    announce({ type: "batch", session: this.#head, batch, stored });
  }
}

const nothing = () => ({ records: [] as LogRecord[], notices: [] as string[], recorderIds: [] as string[] });

const isEmpty = ({ records, notices }: ReturnType<typeof nothing>) => records.length + notices.length === 0;

const afterTexts = (texts: number, record: LogRecord): LogRecord => ({
  ...record,
  firstText: texts + record.firstText,
  body: record.body.map(([first, count]) => [texts + first, count]),
});

import type { LogRecord } from "../capture/log.ts";
import { type Batch, recordsOf } from "./batch.ts";
import { announce, listen } from "./events.ts";
import { queue } from "./queue.ts";
import { readBatches } from "./sessions.ts";

export interface LogConsumer {
  /** Gets each record once, in the log's order. */
  take(record: LogRecord): Promise<void>;
  addNotice(text: string): void;
  /** Called when there is no more to take for now. */
  onCaughtUp(): void;
  fail(message: string): void;
}

/** Reads a session from its start and follows it as it grows. */
export class SessionReader {
  /** How many batches the consumer has taken whole. */
  batches = 0;
  readonly #id: string;
  readonly #consumer: LogConsumer;
  readonly #arrived = new Map<number, Batch>();
  readonly #inTurn = queue();
  readonly #stopListening: () => void;
  #closed = false;

  constructor(id: string, consumer: LogConsumer) {
    this.#id = id;
    this.#consumer = consumer;
    this.#stopListening = listen((event) => {
      if (event.type === "batch" && event.session.id === id) void this.#receive([event.batch]);
    });
  }

  /** Resolves once the consumer has taken all that is stored. */
  async catchUp(): Promise<void> {
    announce({ type: "reading", sessionId: this.#id });
    const stored = await readBatches(this.#id, this.batches).catch((error: Error) => {
      this.#consumer.fail(error.message);
      return [];
    });
    await this.#receive(stored);
  }

  /** Resolves once the consumer has taken what has arrived by now. */
  idle(): Promise<void> {
    return this.#inTurn(async () => {});
  }

  close(): void {
    this.#closed = true;
    this.#stopListening();
  }

  #receive(batches: Batch[]): Promise<void> {
    for (const batch of batches) this.#arrived.set(batch.index, batch);
    return this.#inTurn(async () => {
      try {
        await this.#feed();
      } catch (error) {
        // Whatever follows may refer to text in the damaged batch.
        this.close();
        this.#consumer.fail(`Part of this session is damaged; the calls before it are shown. (${error})`);
      }
      this.#consumer.onCaughtUp();
    });
  }

  async #feed(): Promise<void> {
    for (let batch = this.#arrived.get(this.batches); batch; batch = this.#arrived.get(++this.batches)) {
      for (const record of await recordsOf(batch)) {
        if (this.#closed) return;
        await this.#consumer.take(record);
      }
      for (const notice of batch.notices ?? []) this.#consumer.addNotice(notice);
    }
    for (const index of this.#arrived.keys()) if (index < this.batches) this.#arrived.delete(index);
  }
}

import { LogReader, type LogRecord, LogWriter } from "../../capture/log.ts";
import type { Exchange } from "../../core/contract/exchange.ts";

/** A log can only be dropped whole, so the room keeps several short ones. */
const LOGS = 4;

interface ShortLog {
  records: LogRecord[];
  characters: number;
}

/** Holds calls in memory, repeated text once, and lets the oldest go when it is full. */
export class CallBuffer {
  dropped = 0;
  readonly #charactersPerLog: number;
  readonly #logs: ShortLog[] = [];
  #writer = new LogWriter();

  constructor(characters = 32_000_000) {
    this.#charactersPerLog = characters / LOGS;
  }

  add(exchange: Exchange): void {
    const last = this.#logs.at(-1);
    const log = last && last.characters < this.#charactersPerLog ? last : this.#startLog();
    const record = this.#writer.pack(exchange);
    log.records.push(record);
    log.characters += JSON.stringify(record).length;
  }

  /** Oldest first. */
  *exchanges(): Generator<Exchange> {
    for (const { records } of this.#logs) {
      const reader = new LogReader();
      for (const record of records) {
        reader.add(record);
        yield reader.unpack(record);
      }
    }
  }

  #startLog(): ShortLog {
    const log: ShortLog = { records: [], characters: 0 };
    if (this.#logs.push(log) > LOGS) this.dropped += this.#logs.shift()?.records.length ?? 0;
    this.#writer = new LogWriter();
    return log;
  }
}

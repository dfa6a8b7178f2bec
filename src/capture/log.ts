import { fromUtf8, toUtf8 } from "../core/common/text.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { type Chunk, ChunkTable, viewOf } from "./chunks.ts";
import { MAX_BODY } from "./limits.ts";

/** An exchange as it is stored. The texts of a log are numbered from 0, and each stands in it once. */
export interface LogRecord {
  exchange: Omit<Exchange, "body">;
  /** The texts that this record brings, numbered from `firstText` on. */
  texts: string[];
  firstText: number;
  /** The body, as runs of consecutive texts. */
  body: [first: number, count: number][];
}

export class LogWriter {
  private count = 0;
  private fresh: string[] = [];
  private readonly chunks = new ChunkTable((bytes) => {
    this.fresh.push(fromUtf8(bytes));
    return this.count++;
  }, false);

  pack({ body, ...exchange }: Exchange): LogRecord {
    this.fresh = [];
    const record: LogRecord = { exchange, texts: this.fresh, firstText: this.count, body: [] };
    const bytes = toUtf8(body);
    const view = viewOf(bytes);
    let chunk: Chunk<number> | undefined;
    for (let at = 0; at < bytes.length; at += chunk.length) {
      chunk = this.chunks.take(bytes, view, at, chunk);
      const run = record.body.at(-1);
      if (run && run[0] + run[1] === chunk.value) run[1]++;
      else record.body.push([chunk.value, 1]);
    }
    return record;
  }
}

export class LogReader {
  private readonly texts = new Map<number, string>();

  add({ texts, firstText }: LogRecord): void {
    for (const [i, text] of texts.entries()) this.texts.set(firstText + i, text);
  }

  /** Needs this record, and those before it, to have been added. */
  unpack(record: LogRecord): Exchange {
    let body = "";
    for (const [first, count] of record.body) {
      for (let i = first; i < first + count; i++) {
        const text = this.texts.get(i);
        if (!text) throw new Error("it repeats text from a record that is missing");
        body += text;
        if (body.length > MAX_BODY) throw new Error("its body is over the limit of 64 MB");
      }
    }
    return { ...record.exchange, body };
  }
}

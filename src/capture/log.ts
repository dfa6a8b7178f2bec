import { getOrAdd } from "../core/common/lists.ts";
import { Chunk, Rope } from "../core/common/rope.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { ChunkTable } from "./chunks.ts";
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
  private readonly numbers = new WeakMap<Chunk, number>();
  /** For bodies that come as one string. */
  private readonly table = new ChunkTable();

  pack({ body, ...exchange }: Exchange): LogRecord {
    const record: LogRecord = { exchange, texts: [], firstText: this.count, body: [] };
    for (const chunk of (typeof body === "string" ? this.table.ropeOf(body) : body).chunks) {
      const number = getOrAdd(this.numbers, chunk, () => record.firstText + record.texts.push(chunk.text) - 1);
      const run = record.body.at(-1);
      if (run && run[0] + run[1] === number) run[1]++;
      else record.body.push([number, 1]);
    }
    this.count += record.texts.length;
    return record;
  }
}

export class LogReader {
  private readonly texts = new Map<number, Chunk>();

  add({ texts, firstText }: LogRecord): void {
    for (const [i, text] of texts.entries()) this.texts.set(firstText + i, new Chunk(text));
  }

  /** Needs this record, and those before it, to have been added. */
  unpack(record: LogRecord): Exchange {
    const chunks: Chunk[] = [];
    let length = 0;
    for (const [first, count] of record.body) {
      for (let i = first; i < first + count; i++) {
        const chunk = this.texts.get(i);
        if (!chunk?.text) throw new Error("it repeats text from a record that is missing");
        chunks.push(chunk);
        length += chunk.text.length;
        if (length > MAX_BODY) throw new Error("its body is over the limit of 64 MB");
      }
    }
    return { ...record.exchange, body: new Rope(chunks) };
  }
}

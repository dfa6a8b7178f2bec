import { tryParse } from "../../core/common/json/scan.ts";
import { sum } from "../../core/common/lists.ts";
import type { Exchange } from "../../core/contract/exchange.ts";
import { type Bytes, linesOf } from "../bytes.ts";
import { InputError } from "../input-error.ts";
import { LogReader, type LogRecord } from "../log.ts";
import type { Reading } from "../reading.ts";
import { Skips } from "../skips.ts";
import { Expansion } from "./expansion.ts";
import { SESSION_FILE_VERSION } from "./format.ts";
import { LineReader } from "./lines.ts";

/** This much of a file is measured before any of it is expanded, so that a small one past a limit is refused at once. */
const LOOK_AHEAD = 32 * 2 ** 20;
/** About what a record takes besides its texts. */
const RECORD_SIZE = 500;

const sizeOf = ({ exchange, texts, body }: LogRecord) =>
  RECORD_SIZE + exchange.response.length + body.length * 8 + sum(texts, ({ length }) => length);

/** Reads the JSON Lines file that `coldbyte record` writes. */
export async function* readSessionFile(bytes: Bytes, { onNotice, budget }: Reading): AsyncIterable<Exchange> {
  const [lines, expansion] = [new LineReader(budget), new Expansion()];
  const skips = new Skips("Line", "it is damaged or was cut off");
  const ahead: [line: number, record: LogRecord, flaw: string | undefined][] = [];
  let aheadSize = 0;
  let log = new LogReader();
  let entries = 0;
  let firstEntry = 0;

  function* expand(): Iterable<Exchange> {
    aheadSize = 0;
    for (const [number, record, flaw] of ahead.splice(0)) {
      try {
        log.add(record);
        if (flaw) throw new InputError(flaw);
        const exchange = log.unpack(record);
        const entry = firstEntry + exchange.entry;
        entries = Math.max(entries, entry + 1);
        yield firstEntry ? { ...exchange, entry, id: `${firstEntry}+${exchange.id}` } : exchange;
      } catch (error) {
        skips.addError(number, error);
      }
    }
  }

  let number = 0;
  for await (const line of linesOf(bytes)) {
    // Files that were joined end to end have a header for each run.
    if (++number === 1 || line?.startsWith('{"coldbyte"')) {
      checkHeader(line ?? "");
      yield* expand();
      [log, firstEntry] = [new LogReader(), entries];
    } else if (line === null) skips.add(number, "it is too large");
    else if (line.trim()) {
      try {
        const record = lines.read(line);
        ahead.push([number, record, expansion.add(record)]);
        aheadSize += sizeOf(record);
      } catch (error) {
        skips.addError(number, error);
      }
      if (aheadSize > LOOK_AHEAD) yield* expand();
    }
  }
  yield* expand();
  skips.tell(onNotice);
}

function checkHeader(line: string): void {
  const version = (tryParse(line.trim()) as { version?: unknown } | undefined)?.version;
  if (typeof version !== "number") throw new InputError("The session file's first line is damaged.");
  if (version > SESSION_FILE_VERSION) {
    throw new InputError(
      `This session file has format version ${version}, from a newer Coldbyte. Update Coldbyte to read it.`,
    );
  }
}

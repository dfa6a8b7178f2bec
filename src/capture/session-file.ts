import * as v from "valibot";
import { tryParse } from "../core/common/json/scan.ts";
import { fromUtf8 } from "../core/common/text.ts";
import { type Exchange, GAPS } from "../core/contract/exchange.ts";
import { concat } from "./chunks.ts";
import { InputError } from "./input-error.ts";
import { MAX_BODY } from "./limits.ts";
import { LogReader, type LogRecord, SESSION_FILE_VERSION } from "./log.ts";

const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const Headers = v.record(v.string(), v.string());
const Milliseconds = v.nullable(v.number());

const Record: v.GenericSchema<LogRecord> = v.object({
  exchange: v.object({
    id: v.string(),
    entry: Count,
    source: v.picklist(["browser", "server"]),
    startedAt: v.pipe(v.number(), v.minValue(0), v.maxValue(8e15)),
    method: v.string(),
    url: v.pipe(v.string(), v.url()),
    requestHeaders: Headers,
    status: v.number(),
    responseHeaders: Headers,
    response: v.string(),
    binary: v.optional(v.literal(true)),
    timing: v.object({ headersMs: Milliseconds, firstTokenMs: Milliseconds, totalMs: Milliseconds }),
    gaps: v.array(v.picklist(GAPS)),
    initiator: v.array(v.object({ functionName: v.string(), url: v.string(), line: v.number(), column: v.number() })),
  }),
  texts: v.array(v.string()),
  firstText: Count,
  body: v.array(v.tuple([Count, Count])),
});

/** Reads the JSON Lines file that `coldbyte record` writes. */
export async function* readSessionFile(
  chunks: AsyncIterable<Uint8Array>,
  onNotice: (text: string) => void,
): AsyncIterable<Exchange> {
  const log = new LogReader();
  let number = 0;
  for await (const line of lines(chunks)) {
    if (++number === 1) checkHeader(line ?? "");
    else if (line === null) onNotice(`Line ${number} was skipped: it is too large.`);
    else if (line.trim()) {
      try {
        const record = v.safeParse(Record, tryParse(line));
        if (!record.success) throw new Error("it is damaged or was cut off");
        log.add(record.output);
        yield log.unpack(record.output);
      } catch (error) {
        onNotice(`Line ${number} was skipped: ${(error as Error).message}.`);
      }
    }
  }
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

/** Null stands for a line too long to hold. */
async function* lines(chunks: AsyncIterable<Uint8Array>): AsyncIterable<string | null> {
  const MAX_LINE = 3 * MAX_BODY;
  let parts: Uint8Array[] = [];
  let length = 0;
  const keep = (part: Uint8Array) => {
    length += part.length;
    if (length > MAX_LINE) parts = [];
    else parts.push(part);
  };
  const finish = () => {
    const line = length > MAX_LINE ? null : fromUtf8(concat(parts));
    parts = [];
    length = 0;
    return line;
  };
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(0x0a); end >= 0; end = chunk.indexOf(0x0a, start)) {
      keep(chunk.subarray(start, end));
      yield finish();
      start = end + 1;
    }
    keep(chunk.subarray(start));
  }
  yield finish();
}

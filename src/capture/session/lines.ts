import * as v from "valibot";
import { tryParse } from "../../core/common/json/scan.ts";
import { fromBase64, fromUtf8 } from "../../core/common/text.ts";
import { GAPS } from "../../core/contract/exchange.ts";
import { Gathered } from "../bytes.ts";
import { InputError } from "../input-error.ts";
import { MAX_RECORD } from "../limits.ts";
import type { LogRecord } from "../log.ts";
import { UnpackBudget } from "../packed/budget.ts";
import { inflate } from "../packed/inflate.ts";
import { type PackedLine, startsAfresh, windowAfter } from "./format.ts";

const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const Headers = v.record(v.string(), v.string());
const Milliseconds = v.nullable(v.number());

const Packed: v.GenericSchema<PackedLine> = v.object({ call: Count, deflate: v.string() });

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

/** Turns a session's lines, in order, into records. It reads both versions, and throws on a damaged line. */
export class LineReader {
  private window: Uint8Array = new Uint8Array();
  private nextCall = 0;

  /** Without a budget, each line is limited only by its own size. */
  constructor(private readonly budget?: UnpackBudget) {}

  read(line: string): LogRecord {
    const parsed = tryParse(line);
    return v.is(Packed, parsed) ? this.unpack(parsed) : v.parse(Record, parsed);
  }

  private unpack({ call, deflate }: PackedLine): LogRecord {
    if (startsAfresh(call)) this.window = new Uint8Array();
    else if (call !== this.nextCall) throw new InputError("it repeats text from a line that is missing");
    const gathered = new Gathered(MAX_RECORD);
    for (const part of inflate(fromBase64(deflate), this.budget ?? new UnpackBudget(), this.window)) gathered.add(part);
    const bytes = gathered.take();
    if (!bytes) throw new InputError("it is too large");

    const divide = bytes.lastIndexOf(0x0a);
    const record = v.parse(Record, JSON.parse(fromUtf8(bytes.subarray(divide + 1))));
    record.exchange.response = fromUtf8(bytes.subarray(0, divide));
    this.window = windowAfter(this.window, bytes);
    this.nextCall = call + 1;
    return record;
  }
}

import { tryParse } from "../../core/common/json/scan.ts";
import type { Exchange } from "../../core/contract/exchange.ts";
import { EntryReader } from "../entry.ts";
import { InputError } from "../input-error.ts";
import { HarScanner, type ScannedEntry } from "./scanner.ts";
import type { Entry } from "./types.ts";

export async function* readHar(
  chunks: AsyncIterable<Uint8Array>,
  onNotice: (text: string) => void,
): AsyncIterable<Exchange> {
  const scanner = new HarScanner();
  const reader = new EntryReader();
  let index = 0;

  function* read(bytes: Uint8Array, final: boolean): Iterable<Exchange> {
    for (const scanned of scanner.push(bytes, final)) {
      for (; index < scanned.index; index++) onNotice(`Entry ${index} was skipped: it is not a HAR entry.`);
      try {
        yield* reader.read(entryOf(scanned), index);
      } catch (error) {
        onNotice(
          `Entry ${index} was skipped: ${error instanceof InputError ? error.message : "it is not a valid HAR entry"}.`,
        );
      }
      index++;
    }
  }

  for await (const chunk of chunks) yield* read(chunk, false);
  yield* read(new Uint8Array(), true);

  if (scanner.stage === "before") throw new InputError("This is not a HAR file: it has no log.entries.");
  if (scanner.stage === "entries") {
    if (index === 0) throw new InputError("This HAR file is cut off before the end of its first entry.");
    onNotice(`The file is cut off or damaged after entry ${index - 1}. The whole entries up to there were read.`);
  }
}

function entryOf({ json, body, bodyFlaw }: ScannedEntry): Entry {
  if (json === null) throw new InputError("it is over the limit of 128 MB");
  const entry = tryParse(json) as Entry | undefined;
  if (!entry || bodyFlaw === "damaged") throw new InputError("it is not valid JSON");
  if (bodyFlaw === "too-large") entry._gaps = ["request-too-large"];
  if (body !== undefined && entry.request.postData) entry.request.postData.text = body;
  return entry;
}

import { tryParse } from "../../core/common/json/scan.ts";
import { Rope } from "../../core/common/rope.ts";
import { clip } from "../../core/common/text.ts";
import type { Exchange } from "../../core/contract/exchange.ts";
import type { Bytes } from "../bytes.ts";
import { InputError } from "../input-error.ts";
import type { Reading } from "../reading.ts";
import { Skips } from "../skips.ts";
import { HarScanner, type ScannedEntry } from "./scanner.ts";
import type { Entry } from "./types.ts";

/** A saved session brings the notices of the files that it came from. Anyone may have written them. */
const MOST_SAVED_NOTICES = 20;
const LONGEST_SAVED_NOTICE = 500;

export async function* readHar(bytes: Bytes, reading: Reading): AsyncIterable<Exchange> {
  const { onNotice, entries } = reading;
  const scanner = new HarScanner();
  const skips = new Skips("Entry", "it is not a valid HAR entry");
  const saved = new Set<string>();
  let index = 0;

  function keepNotices({ _notices: notices }: { _notices?: unknown }): void {
    for (const notice of Array.isArray(notices) ? notices : []) {
      if (typeof notice === "string" && notice && saved.size < MOST_SAVED_NOTICES)
        saved.add(clip(notice, LONGEST_SAVED_NOTICE));
    }
  }

  async function* read(chunk: Uint8Array, final: boolean): AsyncIterable<Exchange> {
    for (const scanned of scanner.push(chunk, final)) {
      for (; index < scanned.index; index++) skips.add(index);
      try {
        const entry = entryOf(scanned);
        keepNotices(entry);
        if (hasAttachment(entry) && reading.sibling)
          await (await import("./playwright.ts")).embedAttachments(entry, reading.sibling);
        if (isFromPolly(entry)) await (await import("./polly.ts")).decodeChunks(entry, reading);
        for (const exchange of entries.read(entry, index)) yield exchange;
      } catch (error) {
        skips.addError(index, error);
      }
      index++;
    }
  }

  for await (const chunk of bytes) yield* read(chunk, false);
  yield* read(new Uint8Array(), true);

  if (scanner.stage === "before") throw new InputError("This is not a HAR file: it has no log.entries.");
  if (scanner.stage === "entries" && index === 0)
    throw new InputError("This HAR file is cut off before the end of its first entry.");
  for (const notice of saved) onNotice(notice);
  skips.tell(onNotice);
  if (scanner.stage === "entries")
    onNotice(`The file is cut off or damaged after entry ${index - 1}. The whole entries up to there were read.`);
}

const hasAttachment = ({ request, response }: Entry) => request.postData?._file ?? response?.content?._file;
const isFromPolly = (entry: Entry): boolean => "_order" in entry;

function entryOf({ json, body, bodyFlaw }: ScannedEntry): Entry & { _notices?: unknown } {
  if (json === null) throw new InputError("it is over the limit of 128 MB");
  const entry = tryParse(json) as Entry | undefined;
  if (!entry || bodyFlaw === "damaged") throw new InputError("it is not valid JSON");
  if (bodyFlaw === "too-large") entry._gaps = ["request-too-large"];
  if (body !== undefined && entry.request.postData) entry.request.postData.text = new Rope(body);
  return entry;
}

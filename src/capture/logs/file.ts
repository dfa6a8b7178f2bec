import type { Exchange } from "../../core/contract/exchange.ts";
import type { Bytes } from "../bytes.ts";
import { InputError } from "../input-error.ts";
import type { Reading } from "../reading.ts";
import { Skips } from "../skips.ts";
import { entryOf } from "./call.ts";
import { objectsAt } from "./objects.ts";

const HOW_TO_LOG =
  'Log each call as {"timestamp", "request", "response"} with the whole bodies, or capture it with coldbyte record.';

/** Reads calls that a proxy or an app has logged: one JSON object each. */
export async function* readLog(bytes: Bytes, { onNotice, entries }: Reading): AsyncIterable<Exchange> {
  const skips = new Skips("Record", "it is not a valid record of a call");
  let index = 0;
  let hasRequests = false;
  let hasBodies = false;
  let read = 0;

  for await (const found of objectsAt(bytes, 1)) {
    try {
      if ("flaw" in found) throw new InputError(found.flaw);
      hasRequests ||= /"request"\s*:/.test(found.json);
      const entry = entryOf(found.json);
      read++;
      hasBodies ||= /"(messages|input|contents|prompt)"\s*:\s*["[{]/.test(String(entry.request.postData?.text ?? ""));
      yield* entries.read(entry, index, "server");
    } catch (error) {
      skips.addError(index, error);
    }
    index++;
  }

  if (!hasRequests) {
    throw new InputError(
      `This file holds no prompts: it has no log.entries, no spans and no whole "request". ${HOW_TO_LOG}`,
    );
  }
  if (!read) throw new InputError(`No call in this log can be read. ${skips.notice} ${HOW_TO_LOG}`);
  if (!hasBodies)
    throw new InputError(`This log holds no prompts: its requests have none in their bodies. ${HOW_TO_LOG}`);
  skips.tell(onNotice);
}

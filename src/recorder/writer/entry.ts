import { setResponse } from "../../capture/har/content.ts";
import { timingOf } from "../../capture/har/timing.ts";
import type { Entry } from "../../capture/har/types.ts";
import { fromUtf8 } from "../../core/common/text.ts";
import type { Call } from "../call.ts";
import { decode } from "../encodings.ts";
import { headerList, headerValue } from "../headers.ts";

/** The call as a HAR entry, so that it takes the same way in as a browser's. */
export async function entryOf(call: Call): Promise<Entry> {
  const { startedAt, method, url, requestHeaders, status, responseHeaders, response } = call;
  const request = call.request && (await decode(headerValue(requestHeaders, "content-encoding"), call.request));
  const entry: Entry = {
    startedDateTime: new Date(startedAt),
    time: call.totalMs,
    timings: { wait: call.headersMs },
    request: { method, url, headers: headerList(requestHeaders), postData: { text: request ? fromUtf8(request) : "" } },
    response: { status, headers: headerList(responseHeaders) },
  };
  if (response) setResponse(entry, response);
  if (request === null) entry._gaps = ["request-too-large"];
  else if (!response) entry._gaps = ["response-too-large"];
  entry._firstTokenMs = timingOf({ ...entry, _eventSourceMessages: call.opening }, startedAt).firstTokenMs;
  return entry;
}

import { fromUtf8 } from "../../core/common/text.ts";
import { gather } from "../bytes.ts";
import { mayBeCall } from "../entry.ts";
import { MAX_BODY, MAX_RECORD } from "../limits.ts";
import type { Reading } from "../reading.ts";
import { setResponse } from "./content.ts";
import type { Entry } from "./types.ts";

/** Puts into an entry the bodies that Playwright keeps in files beside the HAR. Only those of calls are read. */
export async function embedAttachments(entry: Entry, sibling: NonNullable<Reading["sibling"]>): Promise<void> {
  const { method, url, postData } = entry.request;
  /** Undefined when there is no such file, and null when it is over the limit. */
  const read = async (path: string | undefined, limit: number) => {
    const file = path ? sibling(path) : undefined;
    return file && gather(file.stream(), limit);
  };

  if (/^wss?:/.test(url)) {
    const messages = await read(entry.response.content?._file, MAX_RECORD);
    if (messages) entry._webSocketMessages = JSON.parse(`[${fromUtf8(messages).trim().replaceAll("\n", ",")}]`);
    return;
  }
  const request = method === "GET" ? undefined : await read(postData?._file, MAX_BODY);
  if (request === null) entry._gaps = ["request-too-large"];
  else if (request) entry.request.postData = { text: fromUtf8(request) };

  const response =
    entry.response.content?._file && mayBeCall(entry) && (await read(entry.response.content._file, MAX_BODY));
  if (response === null) entry._gaps = [...(entry._gaps ?? []), "response-too-large"];
  else if (response) setResponse(entry, response);
}

import { readCapture } from "../../src/capture/file.ts";

/** Reads text or bytes in chunks of the given sizes. */
export async function read(content, sizes = [Number.POSITIVE_INFINITY]) {
  const bytes = Buffer.from(content);
  async function* chunks() {
    for (let at = 0, i = 0; at < bytes.length; at += sizes[i++ % sizes.length])
      yield bytes.subarray(at, at + sizes[i % sizes.length]);
  }
  const result = { exchanges: [], notices: [] };
  for await (const exchange of readCapture(chunks(), (notice) => result.notices.push(notice)))
    result.exchanges.push(exchange);
  return result;
}

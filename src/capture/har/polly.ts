import { fromBase64 } from "../../core/common/text.ts";
import { concat, gather } from "../bytes.ts";
import { mayBeCall } from "../entry.ts";
import { MAX_BODY } from "../limits.ts";
import type { Reading } from "../reading.ts";
import { setResponse } from "./content.ts";
import type { Entry } from "./types.ts";

const fromHex = (text: string) => Uint8Array.from(text.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/**
 * Polly's adapter for Node keeps a compressed response as it came, in a JSON list of chunks:
 * in base64 from version 6 on, and in hexadecimal before.
 */
export async function decodeChunks(entry: Entry, { decode = decompress, budget }: Reading): Promise<void> {
  const { content, headers } = entry.response;
  const encoding = headers?.find(({ name }) => name.toLowerCase() === "content-encoding")?.value;
  if (!encoding || !content?.text?.startsWith('["') || !mayBeCall(entry)) return;
  const chunks: string[] = JSON.parse(content.text);
  const bytes = await decode(encoding, concat(chunks.map(content.encoding === "base64" ? fromBase64 : fromHex)));
  budget.spend(bytes === null ? MAX_BODY : (bytes?.length ?? 0));
  if (bytes) setResponse(entry, bytes);
  else entry.response.content = {};
  if (bytes === null) entry._gaps = ["response-too-large"];
}

const decompress: NonNullable<Reading["decode"]> = async (encoding, bytes) => {
  try {
    const decoder = new DecompressionStream((encoding === "br" ? "brotli" : encoding) as CompressionFormat);
    return await gather(new Blob([bytes as BlobPart]).stream().pipeThrough(decoder), MAX_BODY);
  } catch {
    // The request is then listed with its response missing.
    return undefined;
  }
};

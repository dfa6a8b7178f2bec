import type { Transform } from "node:stream";
import zlib from "node:zlib";
import { gather } from "../capture/bytes.ts";
import { MAX_BODY } from "../capture/limits.ts";

// These flush modes give what there is of a stream that was cut short.
const ZLIB = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
const BROTLI = { finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH };

const DECODERS = new Map<string, (() => Transform) | undefined>([
  ["gzip", () => zlib.createGunzip(ZLIB)],
  ["deflate", () => zlib.createInflate(ZLIB)],
  ["br", () => zlib.createBrotliDecompress(BROTLI)],
  // Node has this from 22.15 on.
  ["zstd", (zlib as { createZstdDecompress?: () => Transform }).createZstdDecompress],
]);

export const isEncoded = (encoding = ""): boolean => !/^(identity)?$/i.test(encoding);

/** Undefined for an encoding that this Node cannot undo. */
export const decoderFor = (encoding = ""): Transform | undefined => DECODERS.get(encoding.toLowerCase())?.();

/** An Accept-Encoding header without zstd, where a response in it could not be recorded. */
export function decodable(accepted: string): string {
  if (DECODERS.get("zstd") || !/zstd/i.test(accepted)) return accepted;
  return (
    accepted
      .split(/\s*,\s*/)
      .filter((encoding) => !/^zstd/i.test(encoding))
      .join(", ") || "identity"
  );
}

/** Null for a body over the limit; undefined for one that is damaged, or in an encoding that this Node cannot undo. */
export async function decode(encoding: string, bytes: Uint8Array): Promise<Uint8Array | null | undefined> {
  if (!isEncoded(encoding)) return bytes;
  const decoder = decoderFor(encoding);
  return decoder && gather(decoder.end(bytes), MAX_BODY).catch(() => undefined);
}

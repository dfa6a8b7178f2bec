import { createReadStream, lstatSync, readdirSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Bytes } from "../capture/bytes.ts";
import { type CaptureFile, readCapture, readFiles } from "../capture/file.ts";
import { InputError } from "../capture/input-error.ts";
import { hasCaptureName, isClutter, mayBeAttachment, NO_CAPTURE_FILE } from "../capture/names.ts";
import type { OnNotice, ReadOptions } from "../capture/reading.ts";
import { nth, sum } from "../core/common/lists.ts";
import { toUtf8 } from "../core/common/text.ts";
import type { Exchange } from "../core/contract/exchange.ts";

/** The path of a file or a folder, a file's bytes, or a parsed HAR. */
export type Capture = string | URL | Uint8Array | AsyncIterable<Uint8Array> | { log: { entries: unknown[] } };

/** `total` is 0 where it is not known. */
export type OnProgress = (read: number, total: number) => void;

interface Input extends CaptureFile {
  size: number;
}

/** Node's zlib knows Brotli, which its DecompressionStream long did not. */
const IN_NODE: ReadOptions = {
  decode: async (encoding, bytes) => (await import("../recorder/encodings.ts")).decode(encoding, bytes),
};

/** The exchanges of a capture, or of several as one session. */
export function exchangesOf(
  capture: Capture | Capture[],
  onNotice: OnNotice,
  onProgress?: OnProgress,
): AsyncIterable<Exchange> {
  const inputs = [capture].flat().flatMap(inputsOf);
  const total = sum(inputs, ({ size }) => size);
  let read = 0;
  async function* counted(bytes: Bytes): Bytes {
    for await (const chunk of bytes) {
      read += chunk.length;
      onProgress?.(read, total);
      yield chunk;
    }
  }
  const files = inputs.map((input) => ({ ...input, stream: () => counted(input.stream()) }));
  const [only] = files.length === 1 ? files : [];
  return only && !only.inFolder
    ? readCapture(only.stream(), onNotice, { ...IN_NODE, sibling: only.sibling })
    : readFiles(files, onNotice, IN_NODE);
}

function inputsOf(capture: Capture, index: number): Input[] {
  if (capture instanceof URL) return inputsOf(fileURLToPath(capture), index);
  if (typeof capture !== "string") {
    return [{ path: `input ${index + 1}`, inFolder: false, size: 0, stream: () => bytesOf(capture) }];
  }
  const stats = statSync(capture);
  if (!stats.isDirectory()) return [fileAt(capture, stats.size, false)];
  const files = filesUnder(capture);
  if (!files.some(({ path }) => hasCaptureName(path))) throw new InputError(NO_CAPTURE_FILE);
  return files;
}

/** In order of name. Links to folders are not followed, since they may loop. */
function filesUnder(folder: string): Input[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (isClutter(entry.name)) return [];
    if (entry.isDirectory()) return filesUnder(path);
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? fileAt(path, stats.size, true) : [];
  });
}

const fileAt = (path: string, size: number, inFolder: boolean): Input => ({
  path: path.replaceAll(sep, "/"),
  inFolder,
  size,
  stream: () =>
    size > READ_SIZE ? bytesOfLargeFile(path) : createReadStream(path, { highWaterMark: size || READ_SIZE }),
  sibling(name) {
    // A HAR may name any path, so only Playwright's own names beside it are followed.
    const other = basename(name) === name && mayBeAttachment(name) ? join(dirname(path), name) : "";
    const stats = lstatSync(other, { throwIfNoEntry: false });
    return stats?.isFile() ? fileAt(other, stats.size, true) : undefined;
  },
});

const READ_SIZE = 2 ** 20;

/** Reads ahead, into three buffers in turn. A new one for each read would set off a full collection every few dozen. */
async function* bytesOfLargeFile(path: string): Bytes {
  const file = await open(path);
  const buffers = [0, 1, 2].map(() => new Uint8Array(READ_SIZE));
  const read = (turn: number) => file.read(nth(buffers, turn % buffers.length), 0, READ_SIZE);
  let next = read(0);
  try {
    for (let turn = 1; ; turn++) {
      const { buffer, bytesRead } = await next;
      if (!bytesRead) return;
      next = read(turn);
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await next.finally(() => file.close());
  }
}

async function* bytesOf(capture: Exclude<Capture, string | URL>): Bytes {
  if (capture instanceof Uint8Array) yield capture;
  else if (Symbol.asyncIterator in capture) yield* capture;
  else yield toUtf8(JSON.stringify(capture));
}

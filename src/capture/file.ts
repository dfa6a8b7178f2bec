import { fromUtf8 } from "../core/common/text.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { concat } from "./chunks.ts";
import { readHar } from "./har/file.ts";
import { InputError } from "./input-error.ts";

/** Files that people pass in place of a capture, by their first bytes. */
const MISTAKES: [signature: number[], message: string][] = [
  [[0x50, 0x4b], 'This is a zip archive. In Playwright, record to a .har path with content: "embed".'],
  [[0x1f, 0x8b], "This file is compressed with gzip. Unpack it first."],
  [[0xff, 0xfe], "This file is saved as UTF-16. Save it as UTF-8, as HAR requires."],
  [[0xfe, 0xff], "This file is saved as UTF-16. Save it as UTF-8, as HAR requires."],
];

/** Streams the exchanges of a HAR or of a recorder's session file. Damage that spares the rest is a notice. */
export async function* readCapture(
  chunks: AsyncIterable<Uint8Array>,
  onNotice: (text: string) => void,
): AsyncIterable<Exchange> {
  const source = chunks[Symbol.asyncIterator]();
  try {
    let head: Uint8Array = new Uint8Array();
    while (head.length < 1024) {
      const next = await source.next();
      if (next.done) break;
      head = head.length ? concat([head, next.value]) : next.value;
    }
    const start = fromUtf8(head.subarray(0, 1024)).trimStart();
    const mistake = MISTAKES.find(([signature]) => signature.every((byte, i) => head[i] === byte));
    if (mistake) throw new InputError(mistake[1]);
    if (!start && head.length < 1024) throw new InputError("The file is empty.");
    if (start && !start.startsWith("{")) throw new InputError("This is not a HAR file: it is not a JSON object.");

    async function* whole() {
      yield head;
      yield* { [Symbol.asyncIterator]: () => source };
    }
    const read = /^\{\s*"coldbyte"/.test(start) ? (await import("./session-file.ts")).readSessionFile : readHar;
    yield* read(whole(), onNotice);
  } finally {
    await source.return?.();
  }
}

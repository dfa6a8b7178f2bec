import { getOrAdd } from "../core/common/lists.ts";
import { clip } from "../core/common/text.ts";
import { count, plural } from "../core/common/words.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import type { Bytes } from "./bytes.ts";
import { InputError, LimitError } from "./input-error.ts";
import { mergeSessions } from "./merge.ts";
import { hasCaptureName, isClutter, mayBeAttachment, NO_CAPTURE_FILE } from "./names.ts";
import type { CaptureFile, OnNotice, Reading } from "./reading.ts";

const MOST_NOTICES = 3;
const LONGEST_NAME = 80;

type Read = (bytes: Bytes, reading: Reading) => AsyncIterable<Exchange>;

/** Reads files as one session. One that was named must be a capture; one that was only found is skipped if not. */
export async function* readFolder(files: CaptureFile[], reading: Reading, read: Read): AsyncIterable<Exchange> {
  const captures = capturesAmong(files);
  if (!captures.length) throw new InputError(NO_CAPTURE_FILE);
  const byPath = new Map(files.map((file) => [file.path, file]));
  const waiting: Reading["waiting"] = new Map();
  const notices = new Map<string, string[]>();
  const refusals: InputError[] = [];
  let calls = 0;

  async function* readFile(file: CaptureFile): AsyncIterable<Exchange> {
    const { path, inFolder, stream } = file;
    const name = clip(nameOf(path), LONGEST_NAME);
    const onNotice = (text: string) => getOrAdd(notices, text, () => []).push(name);
    const sibling = (other: string) => byPath.get(path.replace(/[^/]*$/, "") + other) ?? file.sibling?.(other);
    try {
      for await (const exchange of read(stream(), { ...reading, onNotice, sibling, waiting })) {
        calls++;
        yield exchange;
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const message = `${inFolder ? name : path}: ${error.message}`;
      if (error instanceof LimitError) throw new LimitError(message);
      if (!inFolder) throw new InputError(message);
      refusals.push(new InputError(message));
      onNotice(`Not read. ${error.message}`);
    }
  }

  function* finishWaiting(): Iterable<Exchange> {
    try {
      for (const reader of waiting?.values() ?? []) yield* reader.finish(reading.onNotice);
    } catch (error) {
      if (!(error instanceof InputError) || !calls) throw error;
      reading.onNotice(error.message);
    }
  }

  yield* mergeSessions([...captures.map(readFile), finishWaiting()]);
  if (refusals.length === captures.length) throw refusals[0];
  tell(notices, reading.onNotice);
}

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

function capturesAmong(files: CaptureFile[]): CaptureFile[] {
  const hasHar = files.some(({ path }) => /\.har$/i.test(path));
  return files
    .filter(({ path }) => !(hasHar && mayBeAttachment(path)))
    .filter(({ path, inFolder }) => !inFolder || (hasCaptureName(path) && !isClutter(nameOf(path))));
}

/** Files with the same fault share a notice. Many faults give one notice: the first, and a count. */
function tell(notices: Map<string, string[]>, onNotice: OnNotice): void {
  const texts = [...notices].map(
    ([text, [name, ...others]]) => `${name}${others.length ? ` and ${count(others.length)} more` : ""}: ${text}`,
  );
  if (texts.length <= MOST_NOTICES) for (const text of texts) onNotice(text);
  else
    onNotice(
      `${texts[0]} Other faults were found in ${plural([...notices.values()].slice(1).flat().length, "place")}.`,
    );
}

import { toUtf8 } from "../core/common/text.ts";
import type { Exchange } from "../core/contract/exchange.ts";
import { type Bytes, peek } from "./bytes.ts";
import { EntryReader } from "./entry.ts";
import { readHar } from "./har/file.ts";
import { InputError } from "./input-error.ts";
import { HEAD_LENGTH, type Kind, kindOf } from "./kind.ts";
import { UnpackBudget } from "./packed/budget.ts";
import type { CaptureFile, OnNotice, Reading, ReadOptions } from "./reading.ts";

export type { CaptureFile };

type Exchanges = AsyncIterable<Exchange>;

/** Streams the exchanges of a file in any format that is read. Damage that spares the rest is a notice. */
export function readCapture(bytes: Bytes, onNotice: OnNotice, options: ReadOptions = {}): Exchanges {
  const reading = startReading(onNotice, options);
  return readOne(earning(bytes, reading.budget), reading, []);
}

/** Streams several files, such as a folder's, as one session. A call that is in more than one counts once. */
export function readFiles(files: (CaptureFile | File)[], onNotice: OnNotice, options: ReadOptions = {}): Exchanges {
  const reading = startReading(onNotice, options);
  const given = files.map((file) => ({
    ...("inFolder" in file
      ? file
      : { path: file.webkitRelativePath || file.name, inFolder: !!file.webkitRelativePath }),
    stream: () => earning(file.stream(), reading.budget),
  }));
  return readSeveral(given, reading, []);
}

function startReading(onNotice: OnNotice, options: ReadOptions): Reading {
  return { ...options, onNotice, entries: new EntryReader(), budget: new UnpackBudget() };
}

async function* earning(bytes: Bytes, budget: UnpackBudget): Bytes {
  for await (const chunk of bytes) {
    budget.earn(chunk.length);
    yield chunk;
  }
}

/** Every reader but the HAR's is loaded on demand, so that a small HAR is analysed quickly. */
async function* readOne(bytes: Bytes, reading: Reading, layers: Kind[]): Exchanges {
  const { head, whole, close } = await peek(bytes, HEAD_LENGTH);
  try {
    const kind = kindOf(head);
    if (layers.includes(kind)) throw new InputError("It is packed twice in the same way. Unpack it first.");
    const within = [...layers, kind];
    if (kind === "har") yield* readHar(whole, reading);
    else if (kind === "session") yield* (await import("./session/file.ts")).readSessionFile(whole, reading);
    else if (kind === "log") yield* (await import("./logs/file.ts")).readLog(whole, reading);
    else if (kind === "otlp") yield* (await import("./otlp/file.ts")).readTraces(whole, reading);
    else if (kind === "zip") {
      const { filesInZip } = await import("./packed/zip.ts");
      yield* readSeveral(await filesInZip(whole, reading.budget), reading, within);
    } else if (kind === "gzip") {
      const { gunzip } = await import("./packed/inflate.ts");
      const onDamage = () => reading.onNotice("The gzip file is cut off or damaged. It was read up to there.");
      yield* readOne(gunzip(whole, reading.budget, onDamage), reading, within);
    } else yield* readOne(recoded(whole, kind), reading, within);
  } finally {
    await close();
  }
}

async function* readSeveral(files: CaptureFile[], reading: Reading, layers: Kind[]): Exchanges {
  const { readFolder } = await import("./folder.ts");
  yield* readFolder(files, reading, (bytes, own) => readOne(bytes, own, layers));
}

/** Windows PowerShell writes UTF-16 where output is sent to a file. */
async function* recoded(bytes: Bytes, encoding: string): Bytes {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of bytes) yield toUtf8(decoder.decode(chunk, { stream: true }));
}

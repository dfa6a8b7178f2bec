import { readFileSync, statSync } from "node:fs";
import { InputError } from "../capture/input-error.ts";
import { percent } from "../core/common/words.ts";
import { type CustomPrices, checkPrices } from "../core/contract/prices.ts";
import type { Options, Result } from "../index.ts";
import { analysisOf } from "../library/analyze.ts";
import type { Capture, OnProgress } from "../library/capture.ts";
import { replaceFile } from "./replace-file.ts";
import { oneLine } from "./terminal.ts";

const HUGE_FILE = 2 ** 27;

const PROBLEMS: Record<string, string> = {
  ENOENT: "No such file or folder.",
  EISDIR: "This is a folder, not a file.",
  EACCES: "Permission denied.",
};

/** An error with a file, as one line that names the file. Faults of our own pass through as they are. */
export function aboutFile(path: string, error: unknown): unknown {
  const { code = "", syscall, message } = error as NodeJS.ErrnoException;
  return error instanceof InputError || syscall
    ? new InputError(`${nameOf(path)}: ${PROBLEMS[code] ?? message}`)
    : error;
}

export const nameOf = (path: string): string => (path === "-" ? "standard input" : path);

export function readPrices(path: string | undefined): CustomPrices {
  if (path === undefined) return {};
  try {
    return checkPrices(JSON.parse(new TextDecoder().decode(readFileSync(path))));
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw aboutFile(path, syscall ? error : new InputError(`These are not prices: ${message}.`));
  }
}

/** A summary shows no request's `change`, and can go without `changes`. */
export const analyzeFiles = (paths: string[], options: Options, changes = true): Promise<Result> =>
  readFiles(paths, async (captures, onProgress) =>
    (await analysisOf(captures, { ...options, onProgress })).report(options.excerpts, { changes }),
  );

/** Several paths are one session. Notices and progress go to standard error. */
export async function readFiles<T extends Pick<Result, "notices">>(
  paths: string[],
  read: (captures: Capture[], onProgress: OnProgress) => Promise<T>,
): Promise<T> {
  const name = paths.map(nameOf).join(" + ");
  const captures = paths.map((path) => (path === "-" ? process.stdin : path));
  const progress = new Progress(name);
  try {
    const result = await read(captures, (done, total) => progress.show(done, total)).finally(() => progress.clear());
    for (const notice of result.notices)
      console.error(oneLine(`coldbyte: ${paths.length > 1 ? "" : `${name}: `}${notice}`));
    return result;
  } catch (error) {
    // Among several files, an error already names its own.
    const path = (error as NodeJS.ErrnoException).path ?? (paths.length > 1 ? undefined : name);
    throw path === undefined ? error : aboutFile(path, error);
  }
}

/** Writes a command's result whole or not at all, and never over one of its inputs. */
export async function writeOutput(
  out: string,
  inputs: (string | undefined)[],
  content: string | Iterable<string>,
  mode?: number,
): Promise<void> {
  try {
    if (inputs.some((input) => isSameFile(input, out)))
      throw new InputError("This is an input. Write to another file.");
    await replaceFile(out, content, { mode });
  } catch (error) {
    throw aboutFile(out, error);
  }
}

function isSameFile(input: string | undefined, out: string): boolean {
  const [a, b] = [input, out].map((path) =>
    path === undefined ? undefined : statSync(path, { throwIfNoEntry: false }),
  );
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

/** A terminal shows a running figure; a log gets a line now and then. */
class Progress {
  private readonly started = performance.now();
  private shownAt = this.started;
  private isHuge = false;

  constructor(private readonly name: string) {}

  show(read: number, total: number): void {
    if (total > HUGE_FILE && !this.isHuge) {
      this.isHuge = true;
      // With memory to spare, V8 lets garbage grow to three times the live data before it collects.
      process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=40");
    }
    const now = performance.now();
    if (now - this.started < 500 || now - this.shownAt < (process.stderr.isTTY ? 100 : 2000)) return;
    const share = read <= total ? percent(read / total) : `${Math.round(read / 1e6)} MB`;
    const text = `Reading ${oneLine(this.name)}: ${share}`;
    process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${text}` : `${text}\n`);
    this.shownAt = now;
  }

  clear(): void {
    if (this.shownAt > this.started && process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  }
}

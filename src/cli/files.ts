import { createReadStream, readFileSync, statSync } from "node:fs";
import { InputError } from "../capture/input-error.ts";
import { percent } from "../core/common/words.ts";
import { type CustomPrices, checkPrices } from "../core/contract/prices.ts";
import { analyze, type Result } from "../index.ts";
import { oneLine } from "./terminal.ts";

const HUGE_FILE = 2 ** 29;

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

/** Notices and progress go to standard error. */
export async function analyzeFile(path: string, prices: CustomPrices): Promise<Result> {
  try {
    const result = await analyze(withProgress(path), { prices });
    for (const notice of result.notices) console.error(oneLine(`coldbyte: ${nameOf(path)}: ${notice}`));
    return result;
  } catch (error) {
    throw aboutFile(path, error);
  }
}

/** A terminal shows a running figure; a log gets a line now and then. */
async function* withProgress(path: string): AsyncIterable<Uint8Array> {
  const size = path === "-" ? 0 : statSync(path).size;
  // With memory to spare, V8 lets garbage grow to three times the live data before it collects.
  if (size > HUGE_FILE) (await import("node:v8")).setFlagsFromString("--heap-growing-percent=40");
  const started = performance.now();
  let shownAt = started;
  let read = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 20 })) {
      read += chunk.length;
      const now = performance.now();
      if (now - started > 500 && now - shownAt > (process.stderr.isTTY ? 100 : 2000)) {
        const text = `Reading ${oneLine(nameOf(path))}: ${size ? percent(read / size) : `${Math.round(read / 1e6)} MB`}`;
        process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${text}` : `${text}\n`);
        shownAt = now;
      }
      yield chunk;
    }
  } finally {
    if (shownAt > started && process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  }
}

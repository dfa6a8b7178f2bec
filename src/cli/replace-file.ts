import { randomBytes } from "node:crypto";
import { constants, lstatSync, readlinkSync, rmSync, statSync } from "node:fs";
import { access, open, realpath, rename, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { STOP_SIGNALS } from "./interrupt.ts";

type Part = string | Uint8Array;

/**
 * Writes a file whole or not at all: into a new file beside it, which then takes its name. `content` may stream,
 * and may throw. A file that is replaced keeps its permissions and the links that lead to it; a new one gets `mode`.
 */
export async function replaceFile(
  path: string,
  content: Part | Iterable<Part> | AsyncIterable<Part>,
  { mode = 0o666 } = {},
): Promise<void> {
  const old = statSync(path, { throwIfNoEntry: false });
  // A pipe or a device has nothing to lose, and must stay what it is.
  if (old && !old.isFile()) return writeFile(path, content);
  if (old) await access(path, constants.W_OK);
  const target = await linkTarget(path);
  const draft = join(dirname(target), `.coldbyte-${randomBytes(6).toString("hex")}.tmp`);

  const discard = () => rmSync(draft, { force: true });
  const onSignal = (signal: NodeJS.Signals) => {
    discard();
    if (!process.listenerCount(signal)) process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, onSignal);
  try {
    const file = await open(draft, "wx", old?.mode ?? mode);
    try {
      if (old) await file.chmod(old.mode);
      await writeFile(file, content);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, target);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
    discard();
  }
}

/** Where a path leads, even if nothing is there yet. */
async function linkTarget(path: string): Promise<string> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return linkTarget(resolve(await realpath(dirname(path)), readlinkSync(path)));
}

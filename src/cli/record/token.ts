import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { newToken } from "../../recorder/feed.ts";
import { defaultProfile } from "../browser/profile.ts";
import { replaceFile } from "../replace-file.ts";

/** This user's token, which keeps the feed's address the same from run to run. None if it cannot be kept. */
export async function feedToken(): Promise<string | undefined> {
  const folder = process.env.COLDBYTE_HOME || dirname(defaultProfile(""));
  const path = join(folder, "feed-token");
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const kept = existsSync(path) ? (await readFile(path, "utf8")).trim() : "";
    if (/^[\da-f]{32}$/.test(kept)) return kept;
    const token = newToken();
    await replaceFile(path, `${token}\n`, { mode: 0o600 });
    return token;
  } catch (error) {
    console.error(`coldbyte: The address for the LLM tab holds for this run only: ${(error as Error).message}`);
    return undefined;
  }
}

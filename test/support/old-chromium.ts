import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

const FOLDER = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "coldbyte", "old-chromium");
const UNPACKED = join(FOLDER, "usr/lib/chromium/chromium");

/** The oldest Chromium that can be had. webextension-polyfill is active in 150, and idle in 156. */
export const oldChromium = () => process.env.COLDBYTE_OLD_BROWSER ?? (existsSync(UNPACKED) ? UNPACKED : undefined);

/** Unpacks the oldest that Debian offers beside the installed one. It needs no root. */
export function fetchOldChromium() {
  if (oldChromium()) return;
  const offered =
    spawnSync("apt-cache", ["madison", "chromium"], { encoding: "utf8" }).stdout?.trim().split("\n") ?? [];
  if (offered.length < 2) {
    const message = "No older Chromium was found, so capture is tried on one only. Set COLDBYTE_OLD_BROWSER.";
    if (process.env.CI) throw new Error(message);
    return console.warn(message);
  }
  const version = offered.at(-1).split("|")[1].trim();
  mkdirSync(dirname(FOLDER), { recursive: true });
  const cwd = mkdtempSync(`${FOLDER}-`);
  execFileSync("apt-get", ["download", "-qq", `chromium=${version}`, `chromium-common=${version}`], { cwd });
  for (const name of readdirSync(cwd)) execFileSync("dpkg", ["-x", name, "."], { cwd });
  renameSync(cwd, FOLDER);
}

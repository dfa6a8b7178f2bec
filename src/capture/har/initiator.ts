import { fingerprint } from "../../core/common/hash.ts";
import type { Frame } from "../../core/contract/exchange.ts";
import { keepUrl } from "../secrets/headers.ts";
import { MAX_FRAMES } from "../signs.ts";
import type { Entry } from "./types.ts";

const SCRIPT_SCHEME = /^(https?|file|webpack|webpack-internal|[\w-]+-extension):/;
const QUERY_FINGERPRINT = /^#\w{6}$/;

/** The call stack, innermost first. One that is too long ends in a frame that says how much is left out. */
export function framesOf({ _initiator: initiator }: Entry): Frame[] {
  const all = [];
  for (let stack = typeof initiator === "object" ? initiator?.stack : undefined; stack; stack = stack.parent) {
    for (const frame of stack.callFrames ?? []) all.push(frame);
  }
  const kept = all.length > MAX_FRAMES ? all.slice(0, MAX_FRAMES - 1) : all;
  const frames = kept.map(({ functionName, url, lineNumber, columnNumber }) => ({
    functionName: String(functionName),
    url: keepScriptUrl(url),
    line: Number(lineNumber),
    column: Number(columnNumber),
  }));
  if (kept === all) return frames;
  return [
    ...frames,
    { functionName: `(${all.length - kept.length} more frames, not kept)`, url: "", line: 0, column: 0 },
  ];
}

/**
 * A query may hold a credential, so a fingerprint takes its place. To find the script again, look for the one whose
 * address gives the same result.
 */
export function keepScriptUrl(address: string): string {
  if (!SCRIPT_SCHEME.test(address) || !URL.canParse(address)) return "";
  const url = new URL(address);
  const kept = keepUrl(url);
  if (QUERY_FINGERPRINT.test(url.hash)) return kept + url.hash;
  return new URL(kept).search === url.search ? kept : `${kept}#${fingerprint(url.search, 6)}`;
}

import type { Frame } from "../../core/contract/exchange.ts";
import type { SourceFrame, Unmapped } from "./sources.ts";

/** Packages, the CDNs that serve them, and what bundlers and other extensions add to a page. */
const LIBRARY =
  /node_modules[/_]|\/webpack\/(runtime|bootstrap)\b|\/@(vite|react-refresh)\b|^[\w-]+-extension:|^https:\/\/(esm\.sh|esm\.run|unpkg\.com|cdn\.jsdelivr\.net|cdn\.skypack\.dev)\//;

export const isLibraryUrl = (url: string): boolean => !url || LIBRARY.test(url);

/** "webpack://shop/./src/chat.ts?c46f" gives "src/chat.ts". */
export function pathOf(url: string): string {
  const path = url.replace(/[?#].*/s, "").replace(/^[\w-]+:\/\/[^/]*/, "");
  const spelled = path.replace(/(%[\da-f]{2})+/gi, (escapes) => new URLSearchParams(`=${escapes}`).get("") ?? "");
  return spelled.replace(/^(\.*\/)+/, "") || url.replace(/[?#].*/s, "");
}

export const originOf = (url: string): string | undefined =>
  /^https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : undefined;

/** A frame in the script that ran. */
export const asCaptured = (frame: Frame, unmapped?: Unmapped): SourceFrame => ({
  functionName: frame.functionName,
  path: pathOf(frame.url),
  line: frame.line,
  column: frame.column,
  isLibrary: isLibraryUrl(frame.url),
  unmapped,
});

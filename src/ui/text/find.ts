import { count } from "../../core/common/words.ts";
import type { Range } from "../../core/contract/views.ts";

const MOST_MATCHES = 1000;

/** Where `query` occurs, in any case. A pattern keeps offsets true where lower-casing would change a length. */
export function find(text: string, query: string): Range[] {
  const found: Range[] = [];
  if (!query) return found;
  for (const match of text.matchAll(
    new RegExp(
      query.replace(/[^\w\s]/g, (char) => (char < "\x7f" ? `\\${char}` : char)),
      "gi",
    ),
  )) {
    if (found.push([match.index, match.index + match[0].length]) === MOST_MATCHES) break;
  }
  return found;
}

export const matchCount = (found: Range[]): string => count(found.length) + (found.length === MOST_MATCHES ? "+" : "");

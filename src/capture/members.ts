import { CUT, skipSpace, stringEnd, tryParse } from "../core/common/json/scan.ts";

/**
 * The members of a JSON object, each value as it is spelled. A value that is cut off ends the list, with what
 * there is of it. Parsing and writing a body again would reorder its numeric keys and respell its numbers.
 */
export function* membersOf(json: string): Iterable<[key: string, value: string]> {
  let at = skipSpace(json, 0);
  if (json[at] !== "{") return;
  do {
    const keyStart = skipSpace(json, at + 1);
    const keyEnd = json[keyStart] === '"' ? stringEnd(json, keyStart) : -1;
    const colon = keyEnd < 0 ? -1 : skipSpace(json, keyEnd);
    if (json[colon] !== ":") return;
    const start = skipSpace(json, colon + 1);
    const end = valueEnd(json, start);
    yield [String(tryParse(json.slice(keyStart, keyEnd))), json.slice(start, end < 0 ? undefined : end)];
    if (end < 0) return;
    at = skipSpace(json, end);
  } while (json[at] === ",");
}

/** The offset after the JSON value that opens at `start`, or CUT. It does not validate the value. */
function valueEnd(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const mark = text[at] as string;
    if (mark === '"') at = stringEnd(text, at) - 1;
    if (at < 0) return CUT;
    if (!depth && (mark === "," || mark === "}" || mark <= " ")) return at;
    if (mark === "{" || mark === "[") depth++;
    else if (mark === '"' ? !depth : (mark === "}" || mark === "]") && !--depth) return at + 1;
  }
  return CUT;
}

import type { SharedText } from "../../common/rope.ts";
import type { Span } from "../../contract/views.ts";

export type VolatileKind = "time" | "date" | "id" | "counter";

const TIME = /\d{1,2}:\d\d(?::\d\d)?/;
const DATE = /\d{4}[-/.]\d\d?[-/.]\d\d?|\b\d\d?[-/.]\d\d?[-/.]\d{4}\b/;
const MONTH_OR_DAY =
  /\b(Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?|Oct(ober)?|(Nov|Dec)(ember)?|(Mon|Tues?|Wed(nes)?|Thu(rs)?|Fri|Sat(ur)?|Sun)(day)?)\b/;
const UUID_OR_HASH = /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{16,}\b/i;
const ID_LABEL =
  /(\b|_)(id|uuid|nonce|session|trace|request|hash|seed|run|build|version)\W{1,4}$|[a-z]Id\W{1,4}$|\w=$/i;
const COUNTER_LABEL =
  /turn|step|count|iteration|round|remain|\bleft\b|\bused\b|usage|tokens|unread|attempt|\bseq|elapsed|\bago\b|uptime|so far|#|轮|剩余/i;
const CLOCK_LABEL = /\b(now|current|time|clock|today|date|it is|as of)|\d{4}|时间|现在/i;
/** A label stands within this many characters of its value, and a month within this many of its day. */
const CONTEXT = 32;
const [MONTH_BEFORE, MONTH_AFTER] = [16, 12];
/** Twice a SHA-256 in hex. */
const LONGEST_VALUE = 128;
/** Two words or versions differ in fewer places than this. */
const LEAST_DIFFERING = 4;

/** What kind of value a changed span is, if both its sides are of one kind that changes by itself. */
export function volatileKind(before: SharedText, after: SharedText, span: Span): VolatileKind | null {
  if ([span.before, span.after].some(([start, end]) => end - start > LONGEST_VALUE)) return null;
  const values = [before.slice(...span.before), after.slice(...span.after)] as const;
  const both = (pattern: RegExp) => values.every((value) => pattern.test(value));
  if (!both(/^\S+$/)) return null;
  const lead = after.slice(Math.max(0, span.after[0] - CONTEXT), span.after[0]).replace(/^.*\n/s, "");
  const trail = after.slice(span.after[1], span.after[1] + CONTEXT).replace(/\n.*/s, "");

  // The fingerprint of a masked credential.
  if (both(/^\w{4}$/) && trail.startsWith("**")) return "id";
  // Round times with nothing to call them a clock are opening hours or appointments.
  if (both(/^\d\d?:[03]0([ap]m)?$/i) && !CLOCK_LABEL.test(lead)) return null;
  if (both(TIME) || both(/^[AP]M$/i)) return "time";
  if (both(DATE) || both(MONTH_OR_DAY) || (/(星期|周)$/.test(lead) && both(/^.$/))) return "date";
  if (both(/^\d+(\.\d+)?(st|nd|rd|th|m?s|[mhk])?$/)) {
    if (both(/^1\d{9}(\d{3})?(\.\d+)?$/) || /^[时時分秒点]/.test(trail)) return "time";
    if (/^[年月日]/.test(trail) || MONTH_OR_DAY.test(`${lead.slice(-MONTH_BEFORE)} ${trail.slice(0, MONTH_AFTER)}`))
      return "date";
    if (ID_LABEL.test(lead) || both(/\d{8}/)) return "id";
    return COUNTER_LABEL.test(lead + trail) ? "counter" : null;
  }
  if (both(/^\d+\/\d+$/)) return "counter";
  const labelled = ID_LABEL.test(lead) && (both(/\d/) || both(/^[0-9a-f]{4,}$/));
  return labelled || both(UUID_OR_HASH) || (both(/^[\w.:/+-]{6,}$/) && looksRandom(...values)) ? "id" : null;
}

/** Made-up ids have one length, digits among them, and little in common. */
function looksRandom(a: string, b: string): boolean {
  const differing = [...a].filter((character, i) => character !== b[i]).length;
  const numbered = a.replace(/\d{3,}/g, "") === b.replace(/\d{3,}/g, "");
  return (
    numbered ||
    (Math.abs(a.length - b.length) <= 1 && differing >= LEAST_DIFFERING && /\d[a-z]|[a-z]\d/i.test(`${a} ${b}`))
  );
}

const ANY = new RegExp(`(?:${DATE.source}|${TIME.source})[\\w:.+-]*|${UUID_OR_HASH.source}`, "gi");

/** Each of those has a digit, which is far quicker to search for. */
const FROM_DIGIT = /\d[\w:./+-]*/g;

/** The text with its plain times, dates and ids blanked. */
export function withoutVolatileValues(text: string): string {
  let kept = "";
  let done = 0;
  for (const { index, 0: rest } of text.matchAll(FROM_DIGIT)) {
    let start = index;
    while (start > done && /[\w-]/.test(text.charAt(start - 1))) start--;
    const end = index + rest.length;
    kept += text.slice(done, start) + text.slice(start, end).replace(ANY, "");
    done = end;
  }
  return kept + text.slice(done);
}

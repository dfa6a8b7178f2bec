import { clip, sliceWhole } from "../common/text.ts";
import { plural } from "../common/words.ts";
import type { Captured, Place, Quote, Quoting } from "../contract/quote.ts";
import type { AnalysisError, Change, Explanation } from "../contract/report.ts";
import type { Range } from "../contract/views.ts";
import { pointer } from "../read/body/body.ts";
import { harmlessPart, structuralPath } from "./harmless.ts";

/** Enough to recognise a value in a sentence, a changed phrase in a diff, or a provider's complaint. */
const LONGEST = { quote: 48, changed: 120, error: 300 };
/** Unchanged text on either side of a change. */
const CONTEXT = 60;
/** Masking needs to see the whole of an address or key that an excerpt only touches. */
const MARGIN = 400;

const NAMED_VALUE =
  /((?:[_-]key|apikey|secret|password|passwd|token)\w{0,20}["']?\s{0,3}[:=]\s{0,3}["']?)([^\s"']{8,})/gi;
const COOKIE = /(\bcookie["']?: ?["']?)(\S+=[^\n"']+)/gi;
const hideValue = (_: string, name: string, value: string) => name + "*".repeat(value.length);
const ADDRESS_OR_PATH =
  /[\p{L}\d_.+-]{1,64}(?:@|%40)[\p{L}\d-]{1,63}(?:\.[\p{L}\d-]{1,63})+|(?:\/(?:Users|home|root|private|var\/folders)\/|\b[A-Z]:\\)[^\s"'`<>)]+/giu;

/** Hides what looks private, at equal length. Keys of a known shape were masked when they were captured. */
export const maskPersonal = (text: string): string =>
  text
    .replace(NAMED_VALUE, hideValue)
    .replace(COOKIE, hideValue)
    .replace(ADDRESS_OR_PATH, (match) => "*".repeat(match.length));

const KINDS: [RegExp, string][] = [
  [/^\s+$/, "white space"],
  [/^[\d\s.,:/+-]+$/, "a number"],
  [/^\w+:\/\/\S+$/, "a URL"],
  [/^\S+$/, "one word"],
];

/** "‹24 characters, one word›" */
function outline(start: string, length: number): string {
  const kind = start.length === length ? KINDS.find(([pattern]) => pattern.test(start))?.[1] : undefined;
  return `‹${plural(length, "character")}${kind ? `, ${kind}` : " of text"}›`;
}

function show({ text, range: [start, end] = [0, text.length], is }: Captured, quoting: Quoting, most: number): string {
  const stop = Math.min(end, start + most + 1);
  if (quoting === "unmasked") return clip(sliceWhole(text, start, stop), most);
  if (quoting === "full") {
    const from = Math.max(0, start - MARGIN);
    return clip(sliceWhole(maskPersonal(text.slice(from, stop + MARGIN)), start - from, stop - from), most);
  }
  const head = text.slice(start, Math.min(end, start + MARGIN));
  const harmless = harmlessPart(is === "tool-names" && end - start > MARGIN ? head.replace(/,[^,]*$/, "") : head, is);
  return harmless === undefined ? outline(head, end - start) : clip(harmless, most);
}

export function quoteText(quote: Quote | undefined, quoting: Quoting): string | undefined {
  if (!quote || quoting === "none") return undefined;
  const inOneLine = (part: Captured) =>
    show(part, quoting, part.is === "error" ? LONGEST.error : LONGEST.quote)
      .trim()
      .replace(/\s+/g, " ");
  return quote.map((part) => (typeof part === "string" ? part : inOneLine(part))).join("");
}

/** Context stops at the edge of a line where there is one, and otherwise between words. */
function contextOf(captured: Captured, side: "lead" | "trail", quoting: Quoting): string {
  const { text, range: [start, end] = [0, text.length] } = captured;
  if (quoting === "safe") return show(captured, quoting, CONTEXT);
  const range: Range =
    side === "lead" ? [Math.max(start, end - CONTEXT), end] : [start, Math.min(end, start + CONTEXT)];
  const near = show({ text, range }, quoting, LONGEST.changed);
  if (side === "lead")
    return /\n(.+\n?|\n)$/.exec(near)?.[1] ?? (range[0] > 0 ? near.replace(/^(\S{0,20} )?/, "…") : near);
  return /^(.*)\n/.exec(near)?.[1] ?? (range[1] < text.length ? near.replace(/( \S{0,20})?$/, "…") : near);
}

export function placeText({ path, byte, excerpt }: Place, quoting: Quoting): Omit<Change, "branch"> {
  const place = { pointer: pointer(quoting === "unmasked" ? path : structuralPath(path)), byte };
  if (!excerpt || quoting === "none") return place;
  return {
    ...place,
    excerpt: {
      lead: contextOf(excerpt.lead, "lead", quoting),
      removed: show(excerpt.removed, quoting, LONGEST.changed),
      added: show(excerpt.added, quoting, LONGEST.changed),
      trail: contextOf(excerpt.trail, "trail", quoting),
    },
  };
}

export function explanationText(
  { title, what, quote, fix }: Omit<Explanation, "quote"> & { quote?: Quote },
  quoting: Quoting,
): Explanation {
  const quoted = quoteText(quote, quoting);
  return { title, what, ...(quoted && { quote: quoted }), fix };
}

export interface Failure {
  entry: number | null;
  error: unknown;
}

/** An error's message may quote what it failed on, and its stack names local folders. */
export function errorText({ entry, error }: Failure, quoting: Quoting): AnalysisError {
  const { name, message, stack = "" } = error instanceof Error ? error : new Error(String(error));
  const place = /[\w.-]+\.[jt]sx?:\d+/.exec(stack.replace(message, ""))?.[0];
  const said =
    quoting === "full" || quoting === "unmasked" ? `: ${show({ text: message }, quoting, LONGEST.error)}` : "";
  return { entry, message: `${name}${place ? ` at ${place}` : ""}${said}` };
}

import { diffArrays } from "diff";
import { sum } from "../../common/lists.ts";
import { commonPrefix, commonSuffix } from "../../common/text.ts";
import type { Span } from "../../contract/views.ts";

/** Letters of scripts that put spaces between words. */
const LETTER = "[\\w\\u00c0-\\u052f]";
/** A word, or a value such as 2027-01-02T10:00:00.000Z. */
const VALUE = `${LETTER}+(?:[-:./+]${LETTER}+)*`;
const WORDS = new RegExp(`${VALUE}|\\s+|.`, "gsu");
const VALUE_ENDING = new RegExp(`${VALUE}[-:./+]?$`);
const VALUE_REST = new RegExp(`^(?:[-:./+]?${LETTER}+)(?:[-:./+]${LETTER}+)*`);
const LONGEST_VALUE = 64;

/** Past these, the texts are too unlike for detail to help, and one span stands for the lot. */
const MAX_EDITS = 200;
const MAX_WORD_DIFF = 40_000;

/** The places where two texts differ, each widened to whole words or values. */
export function spansOf(before: string, after: string): Span[] {
  const cut = ({ before: a, after: b }: Span) => [before.slice(...a), after.slice(...b)] as const;
  const whole = trim(before, after);
  const byLine = refine(whole, ...cut(whole), (text) => text.split(/(?<=\n)/));
  return byLine.flatMap((span) => {
    const [a, b] = cut(span);
    if (a.length + b.length > MAX_WORD_DIFF) return span;
    const byWord = refine(span, a, b, (text) => text.match(WORDS) ?? []);
    // Text that was written anew shares a word here and there, which is no help to see.
    const isRewritten = byWord.length > 6 && 2 * sum(byWord, ({ after: [from, to] }) => to - from) > b.length;
    return isRewritten ? span : byWord;
  });
}

function trim(before: string, after: string): Span {
  const prefix = commonPrefix(before, after);
  const suffix = commonSuffix(before, after, prefix);
  const differing = [before, after].map((text) => text.slice(prefix, text.length - suffix));
  const touches = (edge: RegExp) => differing.some((text) => edge.test(text));
  const lead = touches(STARTS_IN_VALUE)
    ? VALUE_ENDING.exec(before.slice(Math.max(0, prefix - LONGEST_VALUE), prefix))
    : null;
  const trail = touches(ENDS_IN_VALUE)
    ? VALUE_REST.exec(before.slice(before.length - suffix).slice(0, LONGEST_VALUE))
    : null;
  const start = prefix - (lead?.[0].length ?? 0);
  const rest = suffix - (trail?.[0].length ?? 0);
  return { before: [start, before.length - rest], after: [start, after.length - rest] };
}

const STARTS_IN_VALUE = new RegExp(`^[-:./+]?${LETTER}`);
const ENDS_IN_VALUE = new RegExp(`${LETTER}[-:./+]?$`);

function refine(span: Span, before: string, after: string, split: (text: string) => string[]): Span[] {
  const changes = before && after ? diffArrays(split(before), split(after), { maxEditLength: MAX_EDITS }) : undefined;
  if (!changes) return [span];
  const spans: Span[] = [];
  let [a, b] = [span.before[0], span.after[0]];
  let open: Span | undefined;
  for (const { value, added, removed } of changes) {
    const length = sum(value, (token) => token.length);
    if (!added && !removed) open = undefined;
    else if (!open) {
      open = { before: [a, a], after: [b, b] };
      spans.push(open);
    }
    if (!added) a += length;
    if (!removed) b += length;
    if (open) [open.before[1], open.after[1]] = [a, b];
  }
  return spans;
}

import { diffArrays } from "diff";
import { flatMap, sum } from "../../common/lists.ts";
import type { Chunk, SharedText } from "../../common/rope.ts";
import { chunksOf, partOf } from "../../common/rope.ts";
import { atCharacter, commonPrefix, commonSuffix } from "../../common/text.ts";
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
const MAX_REWRITTEN = 8000;
/** Longer texts are first divided at a chunk that they share, which spares reading what lies between two changes. */
const MAX_LINE_DIFF = 16_000;

/** The places where two texts differ, each widened to whole words or values. `kept` is the share of the first that the second has too. */
export function spansOf(before: SharedText, after: SharedText, kept = 1): Span[] {
  const cut = ({ before: a, after: b }: Span) => [before.slice(...a), after.slice(...b)] as const;
  const whole = trim(before, after);
  const [a, b] = [partOf(before, ...whole.before), partOf(after, ...whole.after)];
  if (!a.length || !b.length || (1 - kept) * before.length > MAX_REWRITTEN) return [whole];
  const anchor = a.length + b.length > MAX_LINE_DIFF ? anchorOf(a, b) : undefined;
  if (anchor) {
    const shifted =
      (i: number, j: number) =>
      (span: Span): Span => ({
        before: [span.before[0] + whole.before[0] + i, span.before[1] + whole.before[0] + i],
        after: [span.after[0] + whole.after[0] + j, span.after[1] + whole.after[0] + j],
      });
    const [i, j] = anchor;
    return [
      ...spansOf(partOf(a, 0, i), partOf(b, 0, j)).map(shifted(0, 0)),
      ...spansOf(partOf(a, i), partOf(b, j)).map(shifted(i, j)),
    ];
  }
  const byLine = refine(whole, ...cut(whole), (text) => text.split(/(?<=\n)/));
  return flatMap(byLine, (span) => {
    const [a, b] = cut(span);
    if (a.length + b.length > MAX_WORD_DIFF) return span;
    const byWord = refine(span, a, b, (text) => text.match(WORDS) ?? []);
    // Text that was written anew shares a word here and there, which is no help to see.
    const isNoise = byWord.length > 6 && 2 * sum(byWord, ({ after: [from, to] }) => to - from) > b.length;
    return isNoise ? span : byWord;
  });
}

/** The middle of a chunk that both texts have, as an offset in each. */
function anchorOf(before: SharedText, after: SharedText): [number, number] | undefined {
  const [left, right] = [chunksOf(before), chunksOf(after)];
  const lengthOf = (chunks: Chunk[]) => sum(chunks, ({ text }) => text.length);
  for (const share of [1 / 2, 1 / 4, 3 / 4]) {
    const index = Math.floor(share * left.length);
    const chunk = left[index] as Chunk;
    // Text that repeats itself has the chunk in many places; the right one is as far from an end.
    const near = [index, index + right.length - left.length].find((at) => right[at] === chunk);
    const other = near ?? right.indexOf(chunk);
    const half = atCharacter(chunk.text, chunk.text.length >> 1);
    if (other >= 0 && half) return [lengthOf(left.slice(0, index)) + half, lengthOf(right.slice(0, other)) + half];
  }
  return undefined;
}

function trim(before: SharedText, after: SharedText): Span {
  const prefix = commonPrefix(before, after);
  const suffix = commonSuffix(before, after, prefix);
  const edgesOf = (text: SharedText, end = text.length - suffix) =>
    end - prefix > 4 ? text.slice(prefix, prefix + 2) + text.slice(end - 2, end) : text.slice(prefix, end);
  const differing = [edgesOf(before), edgesOf(after)];
  const touches = (edge: RegExp) => differing.some((text) => edge.test(text));
  const lead = touches(STARTS_IN_VALUE)
    ? VALUE_ENDING.exec(before.slice(Math.max(0, prefix - LONGEST_VALUE), prefix))
    : null;
  const trail = touches(ENDS_IN_VALUE)
    ? VALUE_REST.exec(before.slice(before.length - suffix, before.length - suffix + LONGEST_VALUE))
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

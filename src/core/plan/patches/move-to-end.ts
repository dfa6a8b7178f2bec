import { getOrAdd, nth } from "../../common/lists.ts";
import { placeOfText } from "../../common/text.ts";
import type { Range } from "../../contract/views.ts";
import { tailOf } from "../../explain/content/content.ts";
import { movingInjection } from "../../explain/content/moving-injection.ts";
import type { Block } from "../../read/prompt/block.ts";
import { BYTES_PER_TOKEN, isFromModel } from "../../read/prompt/block.ts";
import { isProse } from "../../read/prompt/leaves.ts";
import { lastQuestionOf } from "../../read/prompt/prompt.ts";
import { isInHistory } from "../../relate/compare/alignment.ts";
import { spansOfEdit, volatileKinds } from "../../relate/compare/excerpt.ts";
import { isBound } from "../../relate/turn.ts";
import type { Billed } from "../bill.ts";
import { isInstructionsField } from "../breakpoint-places.ts";
import { joinRanges } from "../move-text.ts";
import type { Patch, Patcher } from "../patch.ts";
import { editsOf } from "../patch.ts";
import type { Problem } from "../problems.ts";

/** A text that differs in more places than this has no fixed part to keep. */
const MOST_SPANS = 12;
/** Up to this length a block is searched for sentences that vary in its other versions. */
const SEARCHED_LENGTH = 65_536;
/** A value with no end of a sentence this near is moved by itself. */
const LONGEST_SENTENCE = 400;

/** Takes what varies out of the prefix: to the end of the request or, where order must stay, into a block of its own. */
function patchesFor(problem: Problem, session: Billed[], onlyValues: boolean): Patch[] {
  const parts = varyingParts(problem, session, onlyValues);
  if (!parts.length) return [];
  const { turn } = problem.exampleIn;
  const { entries, breakpoints, shortfall, refusesUserAfterResult } = turn.call.rules;
  const isInjected = problem.example.cause === movingInjection;
  const what = onlyValues ? "the sentence that holds it" : isInjected ? "the injected text" : "the text that varies";
  const moves = new Map(parts.map(({ block, ranges }) => [block.id, ranges]));
  const turns = session.flatMap((member) => (member.turn.agent === turn.agent ? member.turn : []));
  const bound = turns.find(isBound);
  const isRefused = bound
    ? bound.call.api !== "anthropic-messages"
    : refusesUserAfterResult && turns.some(({ prompt }) => prompt.blocks.at(-1)?.kind === "result");
  const sentence = `Take out ${what}, and send it in ${tailOf({ turn: bound ?? turn })}.`;
  const patches: Patch[] = isRefused ? [] : [{ safe: false, moves, passing: bound !== undefined, sentence }];

  const texts = new Set(
    parts.map(({ block, ranges }) => ranges.map((range) => block.text.slice(...range).trim()).join("")),
  );
  if (isInjected && texts.size === 1 && nth([...texts], 0).length > shortfall * BYTES_PER_TOKEN)
    patches.push({
      safe: false,
      moves,
      toStart: true,
      sentence: "The injected text never changes: send it once, at the start of the first message.",
    });

  const isAutomatic = turn.prompt.body.has("cache_control")
    ? " (leave out top-level cache_control, if the block is the last)"
    : "";
  const isUnsplittable = (block: Block) => isInstructionsField(block, turn.call);
  const splits = new Map(
    parts.flatMap(({ block, ranges }) =>
      block.kind === "text" && ranges[0]?.[0] && !isUnsplittable(block) ? [[block.id, ranges[0][0]]] : [],
    ),
  );
  if (entries === "breakpoints" && splits.size && !turn.call.partial)
    patches.push({
      safe: true,
      splits,
      sentence: `Split the block in two just before ${what}, and put ${breakpoints?.name} on the first part, not on the second${isAutomatic}.`,
    });
  return patches;
}

export const moveToEnd: Patcher = (problem, session) => patchesFor(problem, session, false);
export const moveValues: Patcher = (problem, session) => patchesFor(problem, session, true);

/** For each version of the blocks at fault, the ranges that are not the same in all versions. */
function varyingParts(problem: Problem, session: Billed[], onlyValues: boolean): { block: Block; ranges: Range[] }[] {
  const claimed = editsOf(problem, session);
  const parts = new Map<number, { block: Block; ranges: Range[] }>();
  const add = (block: Block, ranges: Range[]) =>
    getOrAdd(parts, block.id, () => ({ block, ranges: [] })).ranges.push(...ranges);
  const sentences = new Set<string>();
  let injected: string[] = [];
  const addSentences = (block: Block, ranges: Range[]) => {
    const whole = ranges.filter(([start, end]) => start < end).map((range) => sentenceAround(block, range));
    for (const range of whole) sentences.add(block.text.slice(...range));
    add(block, whole);
  };

  for (const { alignment } of session.map(({ turn }) => turn)) {
    for (const edit of alignment?.edits ?? []) {
      const [before, after] = [alignment?.before.blocks[edit.before], alignment?.after.blocks[edit.after]];
      // A version that changed again without a miss must be cut alike.
      const isAtFault =
        claimed.has(edit) || (edit.type === "edited" && edit.section !== "messages" && parts.has(before?.id ?? 0));
      if (!alignment || !isAtFault) continue;
      if (edit.type !== "edited" || !before || !after) {
        const block = edit.type === "added" ? after : before;
        if (block?.kind === "text" && !isFromModel(block)) add(block, [[0, block.text.length]]);
        continue;
      }
      const rest = isInHistory(alignment, edit) ? placeOfText(before.text, after.text) : -1;
      const kinds = volatileKinds(alignment, edit);
      const spans = spansOfEdit(alignment, edit).filter((_, i) => !onlyValues || kinds[i]);
      if (rest >= 0) {
        const around: Range[] = [
          [0, rest],
          [rest + after.text.length, before.text.length],
        ];
        injected = around.map((range) => before.text.slice(...range)).filter((text) => text.trim());
        add(before, around);
      } else if (spans.length > MOST_SPANS) continue;
      else if (isInHistory(alignment, edit))
        add(
          before,
          spans.map((span) => span.before),
        );
      else {
        addSentences(
          before,
          spans.map((span) => span.before),
        );
        addSentences(
          after,
          spans.map((span) => span.after),
        );
      }
    }
  }
  for (const { block, ranges } of parts.values())
    if (block.text.length <= SEARCHED_LENGTH) ranges.push(...placesOf(sentences, block));
  // Text that follows the last message around stands there in the last request too, where no later request shows it.
  for (const { turn } of problem.members)
    for (const block of turn.prompt.blocks.slice(lastQuestionOf(turn.prompt)[0]))
      for (const text of parts.has(block.id) ? [] : injected) {
        const start = placeOfText(block.text, text);
        if (start >= 0 && !parts.has(block.id)) add(block, [[start, start + text.length]]);
      }
  return [...parts.values()]
    .map(({ block, ranges }) => ({ block, ranges: joinRanges(ranges) }))
    .filter(({ block, ranges }) => ranges.length && isInProse(block, ranges));
}

/** Names, ids and the structure of a schema must stay where they are. */
function isInProse(block: Block, ranges: Range[]): boolean {
  if (block.kind === "text") return true;
  const prose = block.spelling().leaves.filter((leaf) => isProse(leaf, block.kind));
  const isWithin = (at: number) => prose.some(({ start, text }) => start - 1 <= at && at <= start + text.length + 1);
  return ranges.every((range) => range.every(isWithin));
}

const SENTENCE_END = /\n|[.!?。] (?=\S)/g;

/** The sentences that a range touches, within the one string of the request that holds it. */
function sentenceAround(block: Block, [start, end]: Range): Range {
  const leaf = block.kind === "text" ? undefined : block.spelling().leaves.findLast((leaf) => leaf.start <= start);
  const [first, last] = leaf ? [leaf.start, leaf.start + leaf.text.length] : [0, block.text.length];
  const from = Math.max(first, start - LONGEST_SENTENCE);
  const opening = [...block.text.slice(from, start + 1).matchAll(SENTENCE_END)].findLast(
    ({ index, 0: mark }) => from + index + mark.length <= start,
  );
  const to = Math.min(last, end + LONGEST_SENTENCE);
  const [closing] = block.text.slice(end - 1, to).matchAll(SENTENCE_END);
  return [
    opening ? from + opening.index + opening[0].length : from === first ? first : start,
    closing ? end - 1 + closing.index + closing[0].length : to === last ? last : end,
  ];
}

function placesOf(sentences: Set<string>, { text }: Block): Range[] {
  const whole = String(text);
  const ends = [...whole.matchAll(SENTENCE_END)].map(({ index, 0: mark }) => index + mark.length);
  return [...ends, whole.length]
    .map((end, i): Range => [ends[i - 1] ?? 0, end])
    .filter((range) => range[1] - range[0] > 1 && sentences.has(whole.slice(...range)));
}

import { flatMap, getOrAdd, nth, sum } from "../../common/lists.ts";
import type { Block } from "../../read/prompt/block.ts";
import { isFromModel } from "../../read/prompt/block.ts";
import type { Alignment, Edit } from "./alignment.ts";
import { isShortened, MOSTLY } from "./alignment.ts";
import { spansOfEdit, textsOf } from "./excerpt.ts";

const SUMMARY = /summar|compact|recap|(previous|earlier|prior) conversation|conversation so far|摘要|总结|要約/i;
/** A summary stands for the oldest turns, though a first message or an acknowledgement may be kept among them. */
const KEPT_HEAD = 3;
/** Characters. A summary is longer than the first, and says what it is within the second. */
const MIN_SUMMARY = 100;
const OPENING = 300;
/** With no turn kept, "Summarize this e-mail" must not pass for one. */
const OF_A_CONVERSATION = /^\W*summary\b|conversation|session|chat|dialog|对话|会話/i;
/** Fewer blocks than these are not worth summing up: with no turn kept after them, and with no word for it. */
const LEAST_GONE = { withNoneKept: 5, withNoWord: 3 };

const NONE = new Set<Edit>();
const known = new WeakMap<Alignment, Set<Edit>>();

/** The edits that replace old turns by a shorter text, or none. */
export const compactionOf = (alignment: Alignment): Set<Edit> =>
  alignment.edits.length && alignment.before.blocks.some(isFromModel)
    ? getOrAdd(known, alignment, () => new Set(findCompaction(alignment)))
    : NONE;

/** Whether the provider's own compaction block has arrived. */
export const hasNewCompaction = ({ after, source }: Alignment): boolean =>
  after.blocks.some(({ effect }, i) => effect === "compaction" && source[i] === -1);

function findCompaction(alignment: Alignment): Edit[] {
  const { before, after, edits } = alignment;
  if (hasNewCompaction(alignment))
    return edits.filter(({ section, twin }) => section === "messages" || (section === "system" && twin !== undefined));
  const early = new Set(
    flatMap(edits, (edit) =>
      edit.section === "messages" && edit.after - after.systemEnd <= KEPT_HEAD ? edit.gap : [],
    ),
  );
  const head = edits.filter(({ gap, twin }) => early.has(gap) && twin === undefined);
  const gone = flatMap(head, (edit) => (edit.type === "added" ? [] : nth(before.blocks, edit.before)));
  const [first] = head;
  if (!first || !head.some(({ type }) => type === "removed") || !gone.some(isFromModel)) return [];

  const inSystem = edits.filter((edit) => edit.section === "system" && addsSummary(alignment, edit));
  // A window that slides on while a summary is renewed beside it is two things.
  if (inSystem.length) return after.blocks.length < before.blocks.length ? [...inSystem, ...head] : [];
  const come = first.branch
    ? after.blocks.slice(first.after)
    : flatMap(head, (edit) =>
        edit.type === "removed" || isShortened(alignment, edit) ? [] : nth(after.blocks, edit.after),
      );
  const saysSo = come.some(
    ({ text, kind }) => kind !== "result" && text.length > MIN_SUMMARY && SUMMARY.test(text.slice(0, OPENING)),
  );
  const size = (blocks: Block[]) => sum(blocks, ({ weight }) => weight);
  const shrank = come.some(({ kind }) => kind !== "result") && come.length < gone.length && size(come) < size(gone);
  // With no turn kept after it, only its own words tell a summary from a new conversation.
  if (first.branch)
    return saysSo &&
      shrank &&
      gone.length >= LEAST_GONE.withNoneKept &&
      come.some(({ text }) => OF_A_CONVERSATION.test(text.slice(0, OPENING)))
      ? head
      : [];
  const isNewText = head.some(({ type, kept }) => type === "added" || (type === "edited" && kept < MOSTLY));
  return saysSo || (shrank && isNewText && gone.length >= LEAST_GONE.withNoWord && early.size === 1) ? head : [];
}

function addsSummary(alignment: Alignment, edit: Edit): boolean {
  const [, text] = textsOf(alignment, edit);
  const spans = spansOfEdit(alignment, edit);
  const start = spans[0]?.after[0] ?? 0;
  return (
    sum(spans, ({ after: [from, to] }) => to - from) > MIN_SUMMARY &&
    SUMMARY.test(text.slice(Math.max(0, start - MIN_SUMMARY), start + MIN_SUMMARY))
  );
}

import { getOrAdd, nth, sum } from "../../common/lists.ts";
import type { Block } from "../../read/prompt/block.ts";
import { isFromModel } from "../../read/prompt/block.ts";
import type { Alignment, Edit } from "./alignment.ts";
import { spansOfEdit, textsOf } from "./excerpt.ts";

const SUMMARY = /summar|compact|recap|(previous|earlier|prior) conversation|conversation so far|摘要|总结|要約/i;
/** A summary stands for the oldest turns, though a first message or an acknowledgement may be kept among them. */
const KEPT_HEAD = 3;
const MIN_SUMMARY = 100;

const known = new WeakMap<Alignment, Set<Edit>>();

/** The edits that replace old turns by a shorter text, or none. */
export const compactionOf = (alignment: Alignment): Set<Edit> =>
  getOrAdd(known, alignment, () => new Set(findCompaction(alignment)));

function findCompaction(alignment: Alignment): Edit[] {
  const { before, after, edits } = alignment;
  const early = new Set(
    edits.flatMap((edit) => (edit.section === "messages" && edit.after - after.systemEnd <= KEPT_HEAD ? edit.gap : [])),
  );
  const head = edits.filter(({ gap, twin }) => early.has(gap) && twin === undefined);
  const gone = head.flatMap((edit) => (edit.type === "added" ? [] : nth(before.blocks, edit.before)));
  const [first] = head;
  if (!first || !head.some(({ type }) => type === "removed") || !gone.some(isFromModel)) return [];

  const inSystem = edits.filter((edit) => edit.section === "system" && addsSummary(alignment, edit));
  if (inSystem.length) return [...inSystem, ...head];
  const come = first.branch
    ? after.blocks.slice(first.after)
    : head.flatMap((edit) => (edit.type === "removed" ? [] : nth(after.blocks, edit.after)));
  const saysSo = come.some(
    ({ text, kind }) => kind !== "result" && text.length > MIN_SUMMARY && SUMMARY.test(text.slice(0, 300)),
  );
  const size = (blocks: Block[]) => sum(blocks, ({ weight }) => weight);
  const shrank = come.some(({ kind }) => kind !== "result") && come.length < gone.length && size(come) < size(gone);
  // With no turn kept after it, only its own words tell a summary from a new conversation.
  if (first.branch) return saysSo && shrank && gone.length > 4 ? head : [];
  return saysSo || (shrank && gone.length > 2 && early.size === 1) ? head : [];
}

function addsSummary(alignment: Alignment, edit: Edit): boolean {
  const [, text] = textsOf(alignment, edit);
  const spans = spansOfEdit(alignment, edit);
  const start = spans[0]?.after[0] ?? 0;
  return (
    sum(spans, ({ after: [from, to] }) => to - from) > MIN_SUMMARY &&
    SUMMARY.test(text.slice(Math.max(0, start - 100), start + 100))
  );
}

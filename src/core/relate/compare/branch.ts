import { flatMap, nth, sum } from "../../common/lists.ts";
import { isFromModel } from "../../read/prompt/block.ts";
import { type Alignment, type Edit, isInAnsweredTurn, MOSTLY, TINY_WEIGHT } from "./alignment.ts";
import { sharedLength } from "./similarity.ts";

/** Less than this in common after a departure is chance, as with "Thanks" or a stock question. */
const CHANCE_WEIGHT = 200;

/** Injected text is one of the last few blocks of a turn. */
const MOST_TRAVELLING = 8;

/** The very end is the right place for a note, unless it is long enough to be cached and nearly all of it stays the same. */
const LONG_NOTE_WEIGHT = 4096;
const UNCHANGED = 0.9;

/** The branch is the longest tail of edits behind which no more than chance is repeated. */
export function markBranch(alignment: Alignment): void {
  const { before, after, edits } = alignment;
  const replacing = new Set(flatMap(edits, ({ type, gap }) => (type === "removed" ? [] : gap)));
  let repeated = 0;
  let next = before.blocks.length;
  let first = edits.length;
  for (let i = edits.length - 1; i >= 0; i--) {
    const edit = nth(edits, i);
    const equalFrom = edit.before + (edit.type === "added" ? 0 : 1);
    for (; next > equalFrom && repeated < CHANCE_WEIGHT; next--) repeated += nth(before.blocks, next - 1).weight;
    next = edit.before;
    if (edit.type === "added") continue;
    const followed = repeated > 0;
    if (edit.type === "edited" || !isInAnsweredTurn(alignment, edit))
      repeated += edit.kept * nth(before.blocks, edit.before).weight;
    const isHistory =
      edit.type === "edited" && edit.kept > MOSTLY && after.blocks.slice(edit.after + 1).some(isFromModel);
    if (repeated >= CHANCE_WEIGHT || isHistory || isGluedTo(alignment, edit)) break;
    if (!followed || replacing.has(edit.gap)) first = i;
  }
  for (const edit of edits.slice(first)) edit.branch = true;
}

/** A short message that has lost a long attachment is still the same message. */
const isGluedTo = (alignment: Alignment, edit: Edit): boolean =>
  edit.type === "edited" && isInAnsweredTurn(alignment, edit);

/** Text that left the parent's last turn counts as sent again where the new last turn has it. */
export function markTravellingText(alignment: Alignment): void {
  const {
    before,
    after,
    edits,
    turns: [then, now],
  } = alignment;
  for (const edit of edits
    .filter((edit) => edit.kept < 1 && isInAnsweredTurn(alignment, edit))
    .slice(-MOST_TRAVELLING)) {
    const block = nth(before.blocks, edit.before);
    if (block.effect === "passing") continue;
    const travelled = sum(
      edit.before < then.last
        ? after.blocks.slice(...now.question).slice(-MOST_TRAVELLING)
        : after.blocks.slice(now.last).slice(-MOST_TRAVELLING),
      (other) => sharedLength(block, other),
    );
    const isLast = edit.type === "removed" && edit.before === before.blocks.length - 1;
    if (isLast && (block.weight < LONG_NOTE_WEIGHT || travelled < UNCHANGED * block.text.length)) continue;
    if (travelled >= TINY_WEIGHT) edit.kept = Math.min(1, edit.kept + travelled / block.text.length);
  }
}

import { flatMap, nth, sum } from "../common/lists.ts";
import { isFromModel, isFromUser } from "../read/prompt/block.ts";
import { rangeOf, SECTIONS } from "../read/prompt/prompt.ts";
import type { Alignment, Edit } from "../relate/compare/alignment.ts";
import type { Turn } from "../relate/turn.ts";
import type { Draft, Item } from "../simulate/draft.ts";
import { draftOf, sectionsOf, withSections } from "../simulate/draft.ts";

/** A request with some of its edits undone: it repeats its parent's draft there, and so do the requests after it. */
export function undoEdits(turn: Turn, parent: Draft, undone: Set<Edit>, mostTokens: number): Draft {
  const sent = draftOf(turn);
  const { alignment } = turn;
  const isAsSent = parent === draftOf(parent.turn) && !alignment?.edits.some((edit) => undone.has(edit));
  if (!alignment || isAsSent || turn.call.continues) return sent;

  let changes: ReturnType<typeof changesOf> | undefined;
  const continues = turn.continues && !turn.compacted;
  const merged = sectionsOf(parent).map((items, i) => {
    const [start, end] = rangeOf(turn.prompt, nth(SECTIONS, i));
    const isHistory = SECTIONS[i] === "messages";
    const [parentStart, parentEnd] = rangeOf(alignment.before, nth(SECTIONS, i));
    // Most turns only append.
    if (
      start === parentStart &&
      (continues || !isHistory) &&
      !alignment.edits.some(({ section }) => section === SECTIONS[i])
    )
      return items.concat(sent.items.slice(parentEnd, end));
    changes ??= changesOf(alignment, undone, sent);
    const { fates, branch, late } = changes;
    const kept = inherit(items, fates, isHistory ? (continues ? branch : 0) : fates.length).filter(
      ({ own }) => own < 0 || (start <= own && own < end),
    );
    return interleave(kept, sent.items.slice(start, end), late);
  });
  const draft = withSections(sent, merged);
  if (mostTokens === Number.POSITIVE_INFINITY) return draft;
  const size = turn.tokens.total + sum(draft.items, ({ tokens }) => tokens) - sum(sent.items, ({ tokens }) => tokens);
  return size > mostTokens ? withSections(sent, merged.with(2, sectionsOf(sent)[2])) : draft;
}

function changesOf(alignment: Alignment, undone: Set<Edit>, sent: Draft) {
  // What becomes of each of the parent's blocks: the block that it now stands for, KEPT for none, or GONE.
  const fates = new Int32Array(alignment.before.blocks.length).fill(GONE);
  const { source } = alignment;
  for (let own = 0; own < source.length; own++) if (source[own] !== -1) fates[source[own] as number] = own;
  const late = new Set<number>();
  let branch = fates.length;
  for (const edit of alignment.edits) {
    const { type, before, after, twin } = edit;
    if (!undone.has(edit)) {
      if (type !== "added") fates[before] = GONE;
      if (edit.branch) branch = Math.min(branch, before);
    } else if (type !== "added") fates[before] = type === "edited" ? after : (twin ?? KEPT);
    else if (twin === undefined && nth(sent.items, after).block.kind === "text") late.add(after);
  }
  return { fates, branch, late };
}

const KEPT = -1;
const GONE = -2;

/** Items that only the draft has stay too, unless they stand in a part that this request abandons. */
function inherit(items: Item[], fates: Int32Array, branch: number): Item[] {
  const kept: Item[] = [];
  let abandoned = branch === 0;
  for (const item of items) {
    abandoned ||= item.own >= branch;
    const own = item.own >= 0 ? (fates[item.own] as number) : abandoned ? GONE : KEPT;
    if (own !== GONE)
      kept.push(own === item.own ? item : { block: item.block, tokens: item.tokens, origin: item.origin, own });
  }
  return kept;
}

/** Adds the request's other blocks, each before the block that it stood before. `late` ones go with the newest turn. */
function interleave(kept: Item[], sent: Item[], late: Set<number>): Item[] {
  const start = sent[0]?.own ?? 0;
  const placed = new Uint8Array(sent.length);
  for (const { own } of kept) if (own >= 0) placed[own - start] = 1;
  // Reasoning that was left out for a turn and is sent again is there already.
  const carried = new Set(flatMap(kept, ({ own, block }) => (own < 0 && block.kind === "reasoning" ? block.id : [])));
  const items: Item[] = [];
  const addRunBefore = (end: number) => {
    let from = end;
    while (from > 0 && !placed[from - 1]) placed[--from] = 1;
    for (let i = from; i < end; i++) {
      const item = nth(sent, i);
      if (!late.has(item.own) && !carried.has(item.block.id)) items.push(item);
    }
  };
  for (const item of kept) {
    if (item.own >= 0) addRunBefore(item.own - start);
    items.push(item);
  }
  addRunBefore(sent.length);
  if (!late.size) return items;
  // Nothing may come between a call and its result, and the model's words may not come last.
  const moved = sent.filter(({ own }) => late.has(own));
  const isAsked = items.slice(-1).some(({ block }) => isFromUser(block));
  const at = isAsked ? items.findLastIndex(({ block }) => isFromModel(block)) + 1 : items.length;
  return items.toSpliced(at, 0, ...moved);
}

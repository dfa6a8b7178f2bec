import { nth } from "../common/lists.ts";
import { commonPrefix } from "../common/text.ts";
import type { Rules } from "../providers/rules.ts";
import type { Alignment, Edit } from "../relate/compare/alignment.ts";
import { tokensOfBlock } from "../relate/tokens.ts";
import type { Step } from "../step.ts";
import { isUsable } from "./model.ts";

/** What a provider reports when it holds this many tokens of a prompt. */
export const readable = ({ minimum, granularity, entries }: Rules, tokens: number): number =>
  tokens < minimum && entries === "anywhere" ? 0 : Math.floor(Math.round(tokens) / granularity) * granularity;

/** Tokens of this request that stand before an edit. */
export function tokensBefore({ tokens }: Step, { before, after }: Alignment, edit: Edit): number {
  const start = nth(tokens.at, edit.after);
  const [a, b] = [before.blocks[edit.before], after.blocks[edit.after]];
  if (!a || !b || a.role !== b.role || b.hasMedia) return start;
  return start + (tokensOfBlock(tokens, edit.after) * commonPrefix(a.text, b.text)) / b.text.length;
}

/** The read that the rules foresee, from earlier requests alone. */
export function predictRead(step: Step, alignment: Alignment | null): number {
  const { call, held, parent } = step;
  const entry = held.find((candidate) => isUsable(candidate, call));
  // The entry's size is taken from the request that stored it, so that this request's usage has no say.
  const stored = entry ? nth(entry.by.tokens.at, entry.end) : 0;
  const edit = alignment?.edits[0];
  if (call.rules.entries === "breakpoints" || !alignment || !parent || edit?.after !== (entry?.end ?? 0))
    return readable(call.rules, stored);

  // A cache without breakpoints also reads the unchanged start of the changed block.
  const [left] = parent.stored;
  const sameCache = parent.call.model === call.model && left && isUsable({ ...left, end: 0, inReach: true }, call);
  return readable(
    call.rules,
    stored + (sameCache ? tokensBefore(step, alignment, edit) - nth(step.tokens.at, edit.after) : 0),
  );
}

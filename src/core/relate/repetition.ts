import { flatMap, nth, sum } from "../common/lists.ts";
import { GENERAL } from "../providers/table.ts";
import { isFromUser } from "../read/prompt/block.ts";
import { lastTurnOf } from "../read/prompt/prompt.ts";
import type { Alignment, Edit } from "./compare/alignment.ts";
import { isInAnsweredTurn, MOSTLY } from "./compare/alignment.ts";
import { compactionOf } from "./compare/compaction.ts";
import { textsOf } from "./compare/excerpt.ts";
import { lostPassage } from "./compare/similarity.ts";
import { tokensOfBlock } from "./tokens.ts";
import type { Repetition, Turn } from "./turn.ts";

/** A note at the very end that is shorter than this costs no more than a healthy request leaves unread. */
const TAIL_TOKENS = GENERAL.shortfall;

/** How much of the parent's input a request sends again, and how much it leaves behind. */
export function repetitionOf(
  turn: Pick<Turn, "call" | "prompt" | "parent" | "tokens" | "usage" | "replay">,
  parent: Turn,
  alignment: Alignment,
): Repetition {
  const { edits, source } = alignment;
  const { tokens, usage } = turn;
  // What a compaction keeps is kept on purpose.
  const branch = compactionOf(alignment).size ? undefined : edits.find((edit) => edit.branch);
  const gone = edits.filter(({ type }) => type !== "added");
  const sizeOf = (edit: Edit) => tokensOfBlock(parent.tokens, edit.before);
  // What a branch shares by chance is not sent again; a long text that follows the last message around is.
  const travels = (edit: Edit) => isInAnsweredTurn(alignment, edit) && sizeOf(edit) * edit.kept > TAIL_TOKENS;
  const keptOf = (edit: Edit) => (!edit.branch || travels(edit) ? sizeOf(edit) * keptShare(alignment, edit) : 0);
  const stripped = sum(strippedReasoning(turn), (index) => tokensOfBlock(parent.tokens, index));
  const dropped = stripped + sum(gone, (edit) => sizeOf(edit) - keptOf(edit));

  // It can be counted in either request. The one with less text of its own, or whose read marks the branch, is closer.
  let countedHere =
    nth(tokens.at, 0) + sum(gone, (edit) => (edit.twin === undefined || edit.branch ? keptOf(edit) : 0));
  for (let i = 0; i < (branch?.after ?? source.length); i++)
    if (source[i] !== -1) countedHere += tokensOfBlock(tokens, i);
  const isCut = turn.prompt.body.flaw !== null || parent.prompt.body.flaw !== null;
  const parentIsCloser = isCut || (!(branch && usage?.read) && dropped <= tokens.total - countedHere);
  const counted = parent.tokens.measured && parentIsCloser ? parent.tokens.total - dropped : countedHere;
  // What follows an implicit breakpoint was never stored; an answer was, where the cache holds answers.
  const marker = parent.call.rules.entries === "breakpoints" ? parent.markers.at(-1) : undefined;
  const stored =
    marker?.implied && marker.end < parent.prompt.blocks.length ? nth(parent.tokens.at, marker.end) : tokens.total;
  const answered = turn.replay ? (parent.call.reply.usage?.output ?? 0) : 0;
  return { repeated: Math.min(counted + answered, stored, tokens.total), dropped };
}

/** Where a window slides inside a prompt that is one text, what it keeps can be counted exactly. */
function keptShare(alignment: Alignment, edit: Edit): number {
  if (alignment.before.blocks.length > 1 || edit.type !== "edited" || edit.kept <= MOSTLY) return edit.kept;
  const [before, after] = textsOf(alignment, edit);
  const lost = lostPassage(before, after);
  return lost ? 1 - lost / before.length : edit.kept;
}

/** The parent's reasoning blocks that the provider strips now that a new user turn has arrived. */
export function strippedReasoning({ call, prompt, parent }: Pick<Turn, "call" | "prompt" | "parent">): number[] {
  if (!call.rules.stripsReasoning || !parent || !prompt.blocks.slice(lastTurnOf(prompt)).some(isFromUser)) return [];
  const { blocks } = parent.prompt;
  const question = blocks.findLastIndex(isFromUser);
  return flatMap(blocks.slice(question + 1), ({ kind }, i) => (kind === "reasoning" ? question + 1 + i : []));
}

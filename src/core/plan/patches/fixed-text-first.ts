import { groupBy } from "../../common/lists.ts";
import { commonPrefix } from "../../common/text.ts";
import { count } from "../../common/words.ts";
import type { Range } from "../../contract/views.ts";
import { shortfallOf } from "../../providers/table.ts";
import type { Block } from "../../read/prompt/block.ts";
import { isFromModel } from "../../read/prompt/block.ts";
import { tokensOfBlock } from "../../relate/tokens.ts";
import { isBound } from "../../relate/turn.ts";
import type { Billed } from "../bill.ts";
import type { SessionChoice } from "../patch.ts";

/** Fewer notes than this may open alike by chance, as when one document is retrieved twice. */
const LEAST_NOTES = 3;
/** A fixed opening is cut back to the end of a line, if there is one this near. */
const LONGEST_LINE = 400;

/** A last message that is not kept in the history, and the one that the next request ends with. */
interface Notes {
  member: Billed;
  dropped: Block;
  last: Block;
}

function notesOf(member: Billed): Notes | undefined {
  const { alignment, continues, prompt } = member.turn;
  if (
    !alignment ||
    !continues ||
    member.faults.some(({ edits }) => edits?.some(({ section }) => section === "messages"))
  )
    return undefined;
  const [dropped, last] = [alignment.before.blocks.at(-1), prompt.blocks.at(-1)];
  const isDropped = alignment.edits.some(
    ({ type, before }) => type === "removed" && before === alignment.before.blocks.length - 1,
  );
  const isNote = dropped?.kind === "text" && last?.kind === "text" && dropped.role === last.role && !isFromModel(last);
  return isDropped && isNote && !isBound(member.turn) ? { member, dropped, last } : undefined;
}

/** A note at the end is no miss, yet instructions that open it, as in a template for retrieved text, could be cached. */
export function fixedTextFirst(session: Billed[]): SessionChoice<"fixed-text-last"> | undefined {
  for (const notes of groupBy(
    session.flatMap((member) => notesOf(member) ?? []),
    ({ member }) => member.agent,
  ).values()) {
    const [
      {
        member: { turn },
        last: { text },
      },
    ] = notes;
    const same = notes.reduce(
      (least, { dropped, last }) => Math.min(least, commonPrefix(dropped.text, last.text)),
      text.length,
    );
    const from = Math.max(0, same - LONGEST_LINE);
    const lineEnd = same < text.length ? text.slice(from, same).lastIndexOf("\n") : -1;
    const fixed: Range = [0, lineEnd < 0 ? same : from + lineEnd + 1];
    const tokens = (tokensOfBlock(turn.tokens, turn.prompt.blocks.length - 1) * fixed[1]) / text.length;
    if (notes.length < LEAST_NOTES || tokens <= shortfallOf(turn.call.rules, turn.tokens.total)) continue;
    const moves = new Map(notes.flatMap(({ dropped, last }) => [dropped, last].map(({ id }) => [id, [fixed]])));
    const sentence = `Send the fixed opening of the last message, about ${count(tokens)} tokens, once ahead of the history, and only what varies at the end.`;
    return {
      about: "fixed-text-last",
      members: notes.map(({ member }) => member),
      patches: [{ safe: false, sentence, moves, toStart: true }],
    };
  }
  return undefined;
}

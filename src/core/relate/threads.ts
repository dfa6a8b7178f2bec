import { nth } from "../common/lists.ts";
import { isFromModel } from "../read/prompt/block.ts";
import type { Prompt } from "../read/prompt/prompt.ts";
import type { Alignment } from "./compare/alignment.ts";
import { MOSTLY } from "./compare/alignment.ts";
import type { Turn } from "./turn.ts";

/** Whether a request carries its parent's conversation on, as a handoff or a compaction does too. A new chat under the same system prompt does not. */
export function continuesThread({ edits, before, after, source }: Alignment, compacted: boolean): boolean {
  const hasOtherTools = edits.some(({ section }) => section === "tools");
  // A sub-agent opens with the context that its parent opened with, and leaves out every answer.
  const dropsAnswers = isOpening(after) && !isOpening(before);
  const startsAnew = edits.some(
    ({ type, branch, section, before: place }) =>
      type !== "added" &&
      branch &&
      section === "messages" &&
      (place <= before.systemEnd || (dropsAnswers && hasOtherTools)),
  );
  const keepsHistory =
    before.blocks.length === before.systemEnd ||
    source.some((place) => place >= before.systemEnd) ||
    edits.some(({ section, kept }) => section === "messages" && kept > MOSTLY);
  return compacted || (!startsAnew && keepsHistory);
}

/** Each turn's thread, numbered in order of first appearance. */
export function threadsOf(turns: readonly Turn[]): number[] {
  // For each turn, the number of the last request that goes on from it.
  const lastOf = turns.map(({ number }) => number);
  for (const { parent, continues, number } of turns.toReversed())
    if (parent && continues)
      lastOf[parent.number - 1] = Math.max(nth(lastOf, parent.number - 1), nth(lastOf, number - 1));
  const last = ({ number }: Turn) => nth(lastOf, number - 1);

  const threads: number[] = [];
  /** For each thread, its latest turn. */
  const heads: Turn[] = [];
  const lines = forksOf(turns, last);
  for (const turn of turns) {
    const { parent, continues, task, prompt } = turn;
    // A side call joins the conversation only when the conversation goes on from it.
    const isJoined =
      task &&
      parent &&
      last(turn) > turn.number &&
      turns.slice(turn.number, last(turn)).some((later) => later.parent === turn && later.continues && !later.task);
    const from = lines.has(turn) ? lines.get(turn) : parent;
    let thread = from && (continues || isJoined) ? nth(threads, from.number - 1) : heads.length;
    // An opening that is sent again after its conversation has moved on opens another.
    if (
      isOpening(prompt) &&
      !isOpening(heads[thread]?.prompt ?? prompt) &&
      !turn.compacted &&
      !turn.alignment?.edits.some(({ type }) => type === "edited")
    )
      thread = heads.length;
    threads.push(thread);
    heads[thread] = turn;
  }
  return threads;
}

const isOpening = ({ blocks }: Prompt) => !blocks.some(isFromModel);

/**
 * Of two requests that go on from one turn, the second replaces the first, as when a user edits or regenerates. If both
 * lines go on, the one that ends sooner is a fork. Gives the turns whose thread is a new one, or not their parent's.
 */
function forksOf(turns: readonly Turn[], last: (turn: Turn) => number): Map<Turn, Turn | null> {
  const lines = new Map<Turn, Turn | null>();
  const heirs = new Map<Turn | null, Turn>();
  for (const turn of turns) {
    if (!turn.continues) continue;
    const rival = heirs.get(turn.parent);
    const [ends, lasts] = rival && last(rival) > last(turn) ? [turn, rival] : [rival, turn];
    heirs.set(turn.parent, lasts);
    if (!ends || !rival || last(rival) <= turn.number) continue;
    // The turns that only the fork repeats are its own.
    let first = ends;
    while (
      first.parent?.continues &&
      first.parent.prompt.blocks.length > branchOf(lasts) &&
      branchOf(ends) > branchOf(lasts)
    )
      first = first.parent;
    lines.set(first, null);
    if (first !== ends) lines.set(lasts, first.parent);
  }
  return lines;
}

/** How many of its parent's blocks a request goes on from. */
const branchOf = ({ alignment }: Turn) =>
  alignment?.edits.find(({ branch }) => branch)?.before ?? Number.POSITIVE_INFINITY;

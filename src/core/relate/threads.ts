import { nth, sum } from "../common/lists.ts";
import type { Alignment } from "./compare/alignment.ts";
import type { Turn } from "./turn.ts";

/** With more of its tools and system prompt replaced than this, a request is another agent's. */
const MOST_REPLACED = 0.8;

/** A new conversation under the same system prompt, or a side task on the same history, has a parent and is a thread of its own. */
export function continuesThread({ edits, before }: Alignment, compacted: boolean): boolean {
  const gone = edits.filter(({ type }) => type !== "added");
  const startsAnew = gone.some((edit) => edit.branch && edit.before <= before.systemEnd);
  const agent = sum(before.blocks.slice(0, before.systemEnd), ({ weight }) => weight);
  const replaced = sum(gone, (edit) =>
    edit.section === "messages" ? 0 : (1 - edit.kept) * nth(before.blocks, edit.before).weight,
  );
  return (compacted || !startsAnew) && replaced <= MOST_REPLACED * agent;
}

/** Each turn's thread, numbered in order of first appearance. */
export function threadsOf(turns: readonly Turn[]): number[] {
  const threads: number[] = [];
  let count = 0;
  for (const { parent, continues } of turns)
    threads.push(parent && continues ? nth(threads, parent.number - 1) : count++);
  return threads;
}

import { nth, sum } from "../common/lists.ts";
import type { Step } from "../step.ts";
import type { Alignment } from "./compare/alignment.ts";

/** A new conversation under the same system prompt, or a side task on the same history, has a parent and is a thread of its own. */
export function continuesThread({ compacted }: Step, { edits, before }: Alignment): boolean {
  const gone = edits.filter(({ type }) => type !== "added");
  const startsAnew = gone.some((edit) => edit.branch && edit.before <= before.systemEnd);
  const agent = sum(before.blocks.slice(0, before.systemEnd), ({ weight }) => weight);
  const replaced = sum(gone, (edit) =>
    edit.section === "messages" ? 0 : (1 - edit.kept) * nth(before.blocks, edit.before).weight,
  );
  return (compacted || !startsAnew) && replaced <= 0.8 * agent;
}

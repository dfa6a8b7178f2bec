import { commonPrefix, commonSuffix } from "../../common/text.ts";
import { textsOf } from "../../relate/compare/excerpt.ts";
import { contentCause } from "./content.ts";
import { invisibleChange } from "./invisible-change.ts";

/** A list whose order is not fixed is far shorter than this, in characters. */
const LONGEST_LIST = 100_000;

/** The lines that a change touches, in one order. */
function sortedLines(text: string, start: number, suffix: number): string {
  const end = text.indexOf("\n", text.length - suffix);
  return text
    .slice(text.lastIndexOf("\n", start) + 1, end < 0 ? text.length : end)
    .split("\n")
    .sort()
    .join("\n");
}

export const linesReordered = contentCause({
  id: "system-edited",
  givesWayTo: [invisibleChange],
  claims(edit, { alignment }) {
    if (edit.section !== "system") return false;
    if (edit.type !== "edited")
      return edit.twin !== undefined && Math.max(edit.twin, edit.after) <= alignment.after.systemEnd;
    const [before, after] = textsOf(alignment, edit);
    if (before.length !== after.length || before.length > LONGEST_LIST) return false;
    const start = commonPrefix(before, after);
    const suffix = commonSuffix(before, after, start);
    return sortedLines(String(before), start - 1, suffix) === sortedLines(String(after), start - 1, suffix);
  },
  details: () => ({ subject: "order" }),
  describe: () => ({
    title: "System prompt reordered",
    what: "The system prompt has the same lines as before, in another order.",
    fix: "Sort the list before it is put in the prompt; maps and sets do not keep an order.",
  }),
});

import { plural } from "../../common/words.ts";
import { isFromModel } from "../../read/prompt/block.ts";
import { contentCause, gapOf, inQuotes, newBlock, oldBlock } from "./content.ts";
import { volatileValue } from "./volatile-value.ts";

/** A result with more of its size left than this was edited, not cut down. */
const MOST_LEFT = 0.7;
/** A longer text is what remains of the result, and is not quoted. */
const LONGEST_PLACEHOLDER = 100;

export const historyPruned = contentCause({
  id: "history-pruned",
  givesWayTo: [volatileValue],
  remedies: ["keep-history"],
  claims(edit, evidence) {
    if (edit.section !== "messages" || edit.type === "added" || edit.twin !== undefined) return false;
    const before = oldBlock(evidence, edit);
    if (edit.type === "removed") {
      const { pieceOf, blocks } = evidence.alignment.before;
      const gap = gapOf(evidence, edit);
      // Calls and results that go while the words around them stay. At the very start, that is a window.
      const isToolWork = gap.every(
        (one) => one.type === "removed" && /^(call|result)$/.test(oldBlock(evidence, one).kind),
      );
      if (isToolWork && blocks.slice(0, gap[0]?.before).some(isFromModel)) return true;
      return (
        before.kind === "media" && evidence.alignment.source.some((place) => pieceOf[place] === pieceOf[edit.before])
      );
    }
    const after = newBlock(evidence, edit);
    return (
      (before.hasMedia && !after.hasMedia) || (before.kind === "result" && after.weight < MOST_LEFT * before.weight)
    );
  },
  describe(edits, evidence) {
    const [edit] = edits;
    if (/^(call|result)$/.test(oldBlock(evidence, edit).kind) && edit.type === "removed")
      return {
        title: "Old tool calls pruned",
        what: "Tool calls and results that were sent before have been taken out of the history.",
        fix: "Leave them in, and prune many at once and rarely.",
      };
    const noun = oldBlock(evidence, edit).hasMedia ? "old image" : "old tool result";
    const placeholder = edit.type === "edited" ? newBlock(evidence, edit).spelling().leaves.at(-1)?.text : undefined;
    return {
      title: oldBlock(evidence, edit).hasMedia ? "Old image pruned" : "Old result pruned",
      what: `${plural(edits.length, noun)} ${edits.length === 1 ? "was" : "were"} cut down or replaced by a placeholder.`,
      quote: placeholder && placeholder.length < LONGEST_PLACEHOLDER ? inQuotes(placeholder) : undefined,
      fix: "Shorten a result before it is first sent, or prune many at once and rarely.",
    };
  },
});

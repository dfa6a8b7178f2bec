import { plural } from "../../common/words.ts";
import { type Cause, hasFirmFault } from "../cause.ts";
import { contentCause, inQuotes, newBlock, oldBlock } from "./content.ts";

export const historyPruned = contentCause({
  id: "history-pruned",
  remedy: "keep-history",
  claims(edit, scene) {
    if (edit.section !== "messages" || edit.type === "added" || edit.twin !== undefined) return false;
    const before = oldBlock(scene, edit);
    if (edit.type === "removed") {
      const { pieceOf } = scene.alignment.before;
      return before.kind === "media" && scene.alignment.source.some((place) => pieceOf[place] === pieceOf[edit.before]);
    }
    const after = newBlock(scene, edit);
    return (before.hasMedia && !after.hasMedia) || (before.kind === "result" && after.weight < 0.7 * before.weight);
  },
  explain(edits, scene) {
    const [edit] = edits;
    const noun = oldBlock(scene, edit).hasMedia ? "old image" : "old tool result";
    const placeholder = edit.type === "edited" ? newBlock(scene, edit).spelling().leaves.at(-1)?.text : undefined;
    return {
      title: oldBlock(scene, edit).hasMedia ? "Old image pruned" : "Old result pruned",
      what: `${plural(edits.length, noun)} ${edits.length === 1 ? "was" : "were"} cut down or replaced by a placeholder.`,
      quote: placeholder && placeholder.length < 100 ? inQuotes(placeholder) : undefined,
      fix: "Shorten a result before it is first sent, or prune many at once and rarely.",
    };
  },
});

/** The same loss with no visible edit: the response says that the provider did the pruning. */
export const historyCleared: Cause = {
  id: "history-pruned",
  remedy: "none",
  find: (scene) =>
    scene.step.call.reply.clearedHistory && !hasFirmFault(scene)
      ? {
          position: scene.read,
          subject: "provider",
          title: "Context cleared by the provider",
          what: "Context editing cleared old content on the provider's side.",
          fix: "Raise the trigger and clear_at_least in context_management, so that it clears rarely and in large steps.",
        }
      : undefined,
};

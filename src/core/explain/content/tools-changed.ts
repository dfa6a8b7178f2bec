import { blockOfEdit, contentCause, toolName } from "./content.ts";

/** A quote names no more tools than this. */
const NAMED = 3;

export const toolsChanged = contentCause({
  id: "tools-changed",
  remedies: ["keep-tools"],
  family: "edit",
  givesWayTo: ["content"],
  claims: (edit, evidence) => edit.section !== "messages" && blockOfEdit(evidence, edit).kind === "tool",
  describe(edits, evidence) {
    const named = edits
      .slice(0, NAMED)
      .flatMap((edit, i) => [i ? ", " : "", toolName(blockOfEdit(evidence, edit)), ` ${edit.type}`]);
    const { toolAdvice } = evidence.turn.call.rules;
    const single = edits.length === 1 ? edits[0].type : null;
    return {
      title: single ? `Tool ${single}` : "Tools changed",
      what: `${single ? `A tool was ${single}` : "The tools changed"}, and tools stand first in the prompt.`,
      quote: [...named, edits.length > NAMED ? ` and ${edits.length - NAMED} more` : ""],
      fix: `Send the same tools on every turn of a conversation${toolAdvice ? `, and ${toolAdvice}` : ""}.`,
    };
  },
});

import { blockOfEdit, contentCause, toolName } from "./content.ts";

const NAMED = 3;

const WAYS: Record<string, string> = {
  Anthropic: "Send the same tools on every turn; mark those needed later with defer_loading.",
  OpenAI: "Send the same tools on every turn, and narrow them with allowed_tools or defer_loading.",
};

export const toolsChanged = contentCause({
  id: "tools-changed",
  remedies: ["keep-tools"],
  family: "edit",
  givesWayTo: ["content"],
  claims: ({ section }) => section === "tools",
  describe(edits, evidence) {
    const named = edits
      .slice(0, NAMED)
      .flatMap((edit, i) => [i ? ", " : "", toolName(blockOfEdit(evidence, edit)), ` ${edit.type}`]);
    const single = edits.length === 1 ? edits[0].type : null;
    return {
      title: single ? `Tool ${single}` : "Tools changed",
      what: `${single ? `A tool was ${single}` : "The tools changed"}, and tools stand first in the prompt.`,
      quote: [...named, edits.length > NAMED ? ` and ${edits.length - NAMED} more` : ""],
      fix: WAYS[evidence.turn.call.rules.provider] ?? "Send the same tool definitions on every turn of a conversation.",
    };
  },
});

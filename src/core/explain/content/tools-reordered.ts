import { blockOfEdit, contentCause, toolName } from "./content.ts";

export const toolsReordered = contentCause({
  id: "tools-reordered",
  remedies: ["sort-tools"],
  claims: ({ section, twin }) => section === "tools" && twin !== undefined,
  describe: (edits, evidence) => ({
    title: "Tools reordered",
    what: "The same tools are listed in another order.",
    // A tool that moved is one edit where it left and one where it arrived.
    quote: [edits.length > 2 ? `${edits.length / 2} tools` : toolName(blockOfEdit(evidence, edits[0])), " moved"],
    fix: "Sort the tools by name before sending them; sets, directory listings and MCP servers do not keep an order.",
  }),
});

import type { BlockView } from "../../core/contract/views.ts";

const KINDS: Partial<Record<BlockView["kind"], string>> = {
  call: "tool call",
  result: "tool result",
  held: "history held by the provider",
};

/** "tool search", "assistant tool call search", "user" */
export function blockName({ section, kind, role, name }: BlockView): string {
  if (kind === "tool") return `tool ${name ?? ""}`.trim();
  const speaker = kind === "result" || kind === "held" ? "" : role || section;
  return [speaker, kind === "text" || kind === "other" ? "" : (KINDS[kind] ?? kind), name].filter(Boolean).join(" ");
}

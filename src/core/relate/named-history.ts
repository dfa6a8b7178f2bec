import { nth } from "../common/lists.ts";
import type { Continuation } from "../read/formats/format.ts";
import { heldBlock } from "../read/prompt/block.ts";
import { type Prompt, withHeld } from "../read/prompt/prompt.ts";
import type { Turn } from "./turn.ts";

/** A request that names its history by id, read as if it had sent it. */
export function withNamedHistory(sent: Prompt, { id, inherits }: Continuation, parent: Turn | null): Prompt {
  const label = `[held by the provider: ${parent ? (parent.call.reply.id ?? `answer ${parent.call.id}`) : id}]`;
  const answer = heldBlock(label, "assistant", parent?.call.reply.usage?.output ?? 0);
  // System messages among the new items follow the history; they are not the system prompt.
  const own = { ...sent, systemEnd: historyStart(sent) };
  if (!parent) return withHeld(own, "messages", [answer]);

  const { blocks, toolsEnd, systemEnd } = parent.prompt;
  const systemFrom = inherits && own.systemEnd === own.toolsEnd ? toolsEnd : historyStart(parent.prompt);
  const withHistory = withHeld(own, "messages", [...blocks.slice(systemEnd), answer]);
  const withSystem = withHeld(withHistory, "system", blocks.slice(systemFrom, systemEnd), own.systemEnd);
  return inherits && own.toolsEnd === 0 ? withHeld(withSystem, "tools", blocks.slice(0, toolsEnd)) : withSystem;
}

/** The first block that came as an item of the history, which a system message may have. */
function historyStart({ body, layout, pieceOf, toolsEnd, systemEnd }: Prompt): number {
  const field = body.member(...(layout.system?.keys ?? []));
  let index = toolsEnd;
  while (field && index < systemEnd && nth(pieceOf, index) >= field.first && nth(pieceOf, index) < field.end) index++;
  return index;
}

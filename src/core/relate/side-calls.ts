import { getOrAdd, nth, sum } from "../common/lists.ts";
import type { Block } from "../read/prompt/block.ts";
import { isFromModel } from "../read/prompt/block.ts";
import type { Prompt } from "../read/prompt/prompt.ts";
import { rangeOf } from "../read/prompt/prompt.ts";
import type { Alignment } from "./compare/alignment.ts";
import { MOSTLY } from "./compare/alignment.ts";
import type { Turn } from "./turn.ts";

/** What a side call asks for. `other` is a router, a classifier or the like. */
export type Task = "title" | "summary" | "other";

/** An instruction says what it wants within this many characters. */
const OPENING = 400;
const CONVERSATION =
  /\b(conversation|chat|discussion|interaction|dialog(ue)?|thread|transcript)\b|对话|会话|聊天|会話/i;
const TASKS: [Task, RegExp][] = [
  [
    "title",
    /\b(generate|write|create|give|suggest|provide|propose|output)\b[^.\n]{0,80}\btitle\b|\btitle (generator|for)\b|标题|タイトル/i,
  ],
  [
    "summary",
    /\bsummari[sz](e|es|ing|ation)\b|\b(create|write|generate|provide)\b[^.\n]{0,40}\bsummary\b|\b(distill?|compress|compact)(s|ing)?\b[^.\n]{0,40}\bhistory\b|总结|要約/i,
  ],
  ["other", /\b(suggest|generate)\b[^.\n]{0,60}\b(follow-up|tags)\b/i],
];

/** The same few blocks are asked about several times in a row, and a system prompt in every request. */
const recent = new Map<Block, Task | null>();
const MOST_RECENT = 64;

function taskIn(block: Block | undefined): Task | null {
  if (block?.kind !== "text") return null;
  if (recent.size > MOST_RECENT) recent.clear();
  return getOrAdd(recent, block, () => {
    const opening = block.text.slice(0, OPENING);
    return (CONVERSATION.test(opening) && TASKS.find(([, words]) => words.test(opening))?.[0]) || null;
  });
}

/** The task of a call that asks about a conversation instead of carrying it on, where the prompt alone shows that. */
export function statedTask({ blocks, toolsEnd, systemEnd }: Prompt): Task | undefined {
  const [before, last] = [blocks.at(-2), blocks.at(-1)];
  const followsAnswer =
    before &&
    isFromModel(before) &&
    (last?.role === "system" || last?.role === "developer") &&
    last.kind === "text" &&
    last.effect !== "passing";
  // An agent's long instructions may speak of titles and summaries too, and an agent has tools.
  return (
    taskIn(last) ??
    (toolsEnd === 0 && systemEnd > 0 ? taskIn(blocks[0]) : undefined) ??
    (followsAnswer ? "other" : undefined)
  );
}

/** A call that leaves its parent's tools and instructions behind is about that conversation, and is not a turn of it. */
export function taskOf(prompt: Prompt, parent: Turn | null, alignment: Alignment | null): Task | undefined {
  const stated = statedTask(prompt);
  if (stated || !parent || !alignment) return stated;
  if (parent.task && hasOwnInstructions(parent) && keepsInstructions(alignment)) return parent.task;
  return parent.prompt.toolsEnd > 0 && prompt.toolsEnd === 0 && !keepsInstructions(alignment) ? "other" : undefined;
}

/** Whether a side call has a system prompt of its own, and not that of the conversation that it is about. */
export const hasOwnInstructions = ({ prompt, origin, versions }: Turn): boolean =>
  prompt.systemEnd > prompt.toolsEnd &&
  prompt.blocks[prompt.toolsEnd]?.id !== origin?.prompt.blocks.at(origin.prompt.systemEnd - 1)?.id &&
  versions.system !== origin?.versions.system;

/** Whether two prompts have mostly the same system prompt or, where there is none, the same tools. */
export function keepsInstructions({ before, after, edits }: Alignment): boolean {
  const section = before.systemEnd > before.toolsEnd && after.systemEnd > after.toolsEnd ? "system" : "tools";
  const weightIn = (prompt: Prompt) => sum(prompt.blocks.slice(...rangeOf(prompt, section)), ({ weight }) => weight);
  const least = Math.min(weightIn(before), weightIn(after));
  if (!least) return before.systemEnd === 0 && after.systemEnd === 0;
  const changed = edits.filter((edit) => edit.section === section && edit.type !== "added");
  const kept = weightIn(before) - sum(changed, (edit) => (1 - edit.kept) * nth(before.blocks, edit.before).weight);
  return kept > MOSTLY * least;
}

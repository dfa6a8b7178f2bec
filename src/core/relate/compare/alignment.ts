import { nth } from "../../common/lists.ts";
import { commonPrefix, commonSuffix } from "../../common/text.ts";
import type { Prompt, Section } from "../../read/prompt/prompt.ts";

/** One difference between two prompts. On the side that lacks the block, the index is the place where it would stand. */
export interface Edit {
  type: "edited" | "removed" | "added";
  section: Section;
  before: number;
  after: number;
  /** Edits with no equal block between them share a gap. */
  gap: number;
  /** Where a block that moved stands in the other prompt. It is both removed and added. */
  twin?: number;
  /** The share of the parent's block that is sent again, here or elsewhere. */
  kept: number;
  /** Part of abandoning the rest of the parent. */
  branch: boolean;
}

/** How a prompt differs from its parent's. Blocks that follow all of the parent's are appended, and are no edit. */
export interface Alignment {
  before: Prompt;
  after: Prompt;
  /** For each block, the equal block of the parent, or -1. */
  source: Int32Array;
  edits: Edit[];
  /** Where each of the two prompts has its last turn and its last question. */
  turns: [before: Turns, after: Turns];
}

interface Turns {
  last: number;
  question: [start: number, end: number];
}

/** With more than this share kept, a block was edited and not written anew. */
export const MOSTLY = 0.5;

/** A block or a text lighter than this can come again by chance. */
export const TINY_WEIGHT = 64;

/** Whether the edit is in what was the parent's last turn or last question, and is no longer that. */
export function isInAnsweredTurn({ turns: [then, now] }: Alignment, edit: Edit): boolean {
  if (edit.type === "added") return false;
  const wasQuestion = edit.before >= then.question[0] && edit.before < then.question[1];
  return (edit.before >= then.last && edit.after < now.last) || (wasQuestion && edit.after < now.question[0]);
}

/** Whether the edit is in a message that the model has answered. */
export const isInHistory = ({ turns: [, now] }: Alignment, edit: Edit): boolean =>
  edit.section === "messages" && edit.after < now.last;

/** Whether the parent's last text has only grown, which a cache without breakpoints reads as far as it went. */
export function onlyGrows({ before, after }: Alignment, edit: Edit): boolean {
  if (edit.type !== "edited" || edit.before !== before.blocks.length - 1) return false;
  const [was, now] = [nth(before.blocks, edit.before), nth(after.blocks, edit.after)];
  return was.role === now.role && commonPrefix(was.text, now.text) === was.text.length;
}

/** Whether an edited block is the start or the end of what it was. */
export function isShortened({ before, after }: Alignment, edit: Edit): boolean {
  if (edit.type !== "edited") return false;
  const [was, now] = [nth(before.blocks, edit.before).text, nth(after.blocks, edit.after).text];
  return now.length < was.length && (commonPrefix(was, now) === now.length || commonSuffix(was, now, 0) === now.length);
}

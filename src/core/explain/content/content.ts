import { getOrAdd, groupBy, nth } from "../../common/lists.ts";
import type { Captured, Quote } from "../../contract/quote.ts";
import type { CauseId, Explanation } from "../../contract/report.ts";
import type { Range } from "../../contract/views.ts";
import type { Block, Spelling } from "../../read/prompt/block.ts";
import type { Leaf } from "../../read/prompt/leaves.ts";
import type { Edit } from "../../relate/compare/alignment.ts";
import { spansOfEdit, textsOf } from "../../relate/compare/excerpt.ts";
import { volatileKind } from "../../relate/compare/volatile.ts";
import { tokensBefore } from "../../simulate/predict.ts";
import type { Cause, Remedy, Scene, Sighting } from "../cause.ts";

export type Edits = [Edit, ...Edit[]];

interface ContentRule {
  id: CauseId;
  remedy?: Remedy;
  /** It may also claim edits that would otherwise be a branch. */
  seesBranches?: boolean;
  claims(edit: Edit, scene: Scene): boolean;
  explain(edits: Edits, scene: Scene): Omit<Explanation, "quote"> & Partial<Sighting>;
}

/** A cause that explains some of the edits between two prompts. However many it claims, they are one fault. */
export const contentCause = ({ id, remedy = "keep-prefix", seesBranches, claims, explain }: ContentRule): Cause => ({
  id,
  remedy,
  find(scene) {
    const [first, ...rest] = scene.open.filter((edit) => (seesBranches || !edit.branch) && claims(edit, scene));
    if (!first) return undefined;
    const edits: Edits = [first, ...rest];
    return {
      edits,
      subject: first.section,
      position: tokensBefore(scene.step, scene.alignment, first),
      ...explain(edits, scene),
    };
  },
});

export const oldBlock = ({ alignment }: Scene, edit: Edit): Block => nth(alignment.before.blocks, edit.before);
export const newBlock = ({ alignment }: Scene, edit: Edit): Block => nth(alignment.after.blocks, edit.after);
export const blockOfEdit = (scene: Scene, edit: Edit): Block =>
  (edit.type === "added" ? newBlock : oldBlock)(scene, edit);

/** Whether an edited block differs in nothing but the leaves that pass the test. */
export function differsOnlyIn(scene: Scene, edit: Edit, test: (leaf: Leaf) => boolean): boolean {
  if (edit.type !== "edited") return false;
  const isLabelOfOne = (leaf: Leaf, next: Leaf | undefined) => leaf.type === "label" && next && test(next);
  const rest = ({ leaves }: Spelling) => leaves.filter((leaf, i) => !test(leaf) && !isLabelOfOne(leaf, leaves[i + 1]));
  const [before, after] = [rest(oldBlock(scene, edit).spelling()), rest(newBlock(scene, edit).spelling())];
  const sameRole = oldBlock(scene, edit).role === newBlock(scene, edit).role;
  return sameRole && before.length === after.length && before.every((leaf, i) => leaf.text === after[i]?.text);
}

const gaps = new WeakMap<Edit[], Map<number, Edit[]>>();

/** The open edits with no equal block between them and this one. */
export const gapOf = ({ open }: Scene, edit: Edit): Edit[] =>
  getOrAdd(gaps, open, () => groupBy(open, ({ gap }) => gap)).get(edit.gap) ?? [];

/** "the system prompt", "an earlier tool result". */
export function placeOf(scene: Scene, edit: Edit): string {
  if (edit.section !== "messages") return edit.section === "system" ? "the system prompt" : "a tool definition";
  const { kind, role } = blockOfEdit(scene, edit);
  if (kind === "call" || kind === "result") return `an earlier tool ${kind}`;
  return role === "assistant" ? "an earlier answer" : "an earlier message";
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const inQuotes = (text: string): Quote => ["“", { text: text.trim() }, "”"];

export const toolName = ({ kind, name }: Block): Quote[number] =>
  name && (kind === "tool" || kind === "call") ? { text: name, is: "tool-names" } : "a tool";

/** "10:00:00 → 10:01:12", or the one side that has text. */
export function quoteOf({ alignment }: Scene, edit: Edit, index = 0): Quote | undefined {
  const [first, ...rest] = spansOfEdit(alignment, edit).slice(index);
  if (!first) return undefined;
  // Changes with only a space or a comma between them are one value, as in a date.
  const last = rest.reduce((end, next) => (next.after[0] - end.after[1] <= 2 ? next : end), first);
  const [before, after] = textsOf(alignment, edit);
  const is = edit.type === "edited" && volatileKind(before, after, first) ? "volatile" : undefined;
  const side = (text: string, range: Range): Captured | undefined =>
    /\S/.test(text.slice(...range)) ? { text, range, is } : undefined;
  const removed = side(before, [first.before[0], last.before[1]]);
  const added = side(after, [first.after[0], last.after[1]]);
  const more = edit.kept < 0.9 && last !== (rest.at(-1) ?? first) ? ", and more" : "";
  if (removed && added) return [removed, " → ", added, more];
  const only = removed ?? added;
  return only && [removed ? "removed " : "added ", "“", only, "”", more];
}

/** Where content that varies should go on this provider. */
export const tailOf = ({ step }: Scene): string =>
  step.call.rules.entries === "breakpoints"
    ? "a message of its own after the last breakpoint"
    : "a message of its own at the very end";

import { getOrAdd, groupBy, nth } from "../../common/lists.ts";
import type { SharedText } from "../../common/rope.ts";
import { LONGEST_FLAT } from "../../common/rope.ts";
import { isSameText } from "../../common/text.ts";
import type { Captured, Quote } from "../../contract/quote.ts";
import type { Range } from "../../contract/views.ts";
import type { Block, Spelling } from "../../read/prompt/block.ts";
import type { Leaf } from "../../read/prompt/leaves.ts";
import type { Edit } from "../../relate/compare/alignment.ts";
import { spansOfEdit, textsOf } from "../../relate/compare/excerpt.ts";
import { volatileKind } from "../../relate/compare/volatile.ts";
import { NEARLY_ALL, tokensBefore } from "../../relate/tokens.ts";
import { isBound, isNoChange } from "../../relate/turn.ts";
import type { Cause, Evidence, Found, Remedy, Wording } from "../cause.ts";
import { defineCause } from "../cause.ts";

export type Edits = [Edit, ...Edit[]];

interface ContentRule extends Pick<Cause, "id" | "givesWayTo"> {
  family?: "edit";
  remedies?: Remedy[];
  /** It may also claim edits that would otherwise be a branch. */
  seesBranches?: boolean;
  claims(edit: Edit, evidence: Evidence): boolean;
  details?(edits: Edits, evidence: Evidence): Partial<Found>;
  describe(edits: Edits, evidence: Evidence): Wording;
}

/** A cause that explains some of the edits between two prompts. However many it claims, they are one fault. */
export const contentCause = ({ seesBranches, claims, details, describe, ...declared }: ContentRule): Cause =>
  defineCause({
    family: "content",
    needs: "parent",
    remedies: ["restore"],
    standsBeside: true,
    ...declared,
    find(evidence) {
      const [first, ...rest] = evidence.open.filter(
        (edit) => (seesBranches || !edit.branch) && !isNoChange(evidence.turn, edit) && claims(edit, evidence),
      );
      if (!first) return undefined;
      const edits: Edits = [first, ...rest];
      const position = tokensBefore(evidence.turn, evidence.alignment, first);
      return { subject: first.section, position, ...details?.(edits, evidence), edits };
    },
    describe: ({ edits }, evidence) => describe(edits, evidence),
  });

export const oldBlock = ({ alignment }: Evidence, edit: Edit): Block => nth(alignment.before.blocks, edit.before);
export const newBlock = ({ alignment }: Evidence, edit: Edit): Block => nth(alignment.after.blocks, edit.after);
export const blockOfEdit = (evidence: Evidence, edit: Edit): Block =>
  (edit.type === "added" ? newBlock : oldBlock)(evidence, edit);

/** Whether an edited block differs in nothing but the leaves that pass the test. */
export function differsOnlyIn(evidence: Evidence, edit: Edit, test: (leaf: Leaf) => boolean): boolean {
  if (edit.type !== "edited") return false;
  const isLabelOfOne = (leaf: Leaf, next: Leaf | undefined) => leaf.type === "label" && next && test(next);
  const rest = ({ leaves }: Spelling) => leaves.filter((leaf, i) => !test(leaf) && !isLabelOfOne(leaf, leaves[i + 1]));
  const [before, after] = [rest(oldBlock(evidence, edit).spelling()), rest(newBlock(evidence, edit).spelling())];
  const sameRole = oldBlock(evidence, edit).role === newBlock(evidence, edit).role;
  return (
    sameRole && before.length === after.length && before.every((leaf, i) => isSameText(leaf.text, nth(after, i).text))
  );
}

const gaps = new WeakMap<Edit[], Map<number, Edit[]>>();

/** The open edits with no equal block between them and this one. */
export const gapOf = ({ open }: Evidence, edit: Edit): Edit[] =>
  getOrAdd(gaps, open, () => groupBy(open, ({ gap }) => gap)).get(edit.gap) ?? [];

/** "the system prompt", "an earlier tool result". */
export function placeOf(evidence: Evidence, edit: Edit): string {
  if (edit.section !== "messages")
    return blockOfEdit(evidence, edit).kind !== "tool" ? "the system prompt" : "a tool definition";
  const { kind, role } = blockOfEdit(evidence, edit);
  if (kind === "call" || kind === "result") return `an earlier tool ${kind}`;
  return role === "assistant" ? "an earlier answer" : "an earlier message";
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const inQuotes = (text: SharedText): Quote => [
  "“",
  { text: typeof text === "string" ? text.trim() : text },
  "”",
];

export const toolName = ({ kind, name }: Block): Quote[number] =>
  name && (kind === "tool" || kind === "call") ? { text: name, is: "tool-names" } : "a tool";

/** Changes with only a comma and a space between them are one value, as in a date. */
const SEPARATOR = ", ".length;

/** "10:00:00 → 10:01:12", or the one side that has text. */
export function quoteOf({ alignment }: Evidence, edit: Edit, index = 0): Quote | undefined {
  const [first, ...rest] = spansOfEdit(alignment, edit).slice(index);
  if (!first) return undefined;
  const last = rest.reduce((end, next) => (next.after[0] - end.after[1] <= SEPARATOR ? next : end), first);
  const [before, after] = textsOf(alignment, edit);
  const is = edit.type === "edited" && volatileKind(before, after, first) ? "volatile" : undefined;
  const side = (text: SharedText, range: Range): Captured | undefined =>
    range[1] - range[0] > LONGEST_FLAT || /\S/.test(text.slice(...range)) ? { text, range, is } : undefined;
  const removed = side(before, [first.before[0], last.before[1]]);
  const added = side(after, [first.after[0], last.after[1]]);
  const more = edit.kept < NEARLY_ALL && last !== (rest.at(-1) ?? first) ? ", and more" : "";
  if (removed && added) return [removed, " → ", added, more];
  const only = removed ?? added;
  return only && [removed ? "removed " : "added ", "“", only, "”", more];
}

/** Where content that varies should go on this provider. */
export function tailOf({ turn }: Pick<Evidence, "turn">): string {
  const { entries, breakpoints } = turn.call.rules;
  if (isBound(turn))
    return 'a system message after the newest turn, with clear_at: "next_user_message", and keep that message in the history (taking one out would invalidate the thinking after it)';
  if (entries !== "breakpoints" || !breakpoints)
    return "a note at the very end of each request, which is not kept in the history";
  if (breakpoints.implicit)
    return `a developer message at the very end, which takes no breakpoint (in the last user message, it needs ${breakpoints.name} on the part before it)`;
  const isAutomatic = turn.prompt.body.has("cache_control");
  return `a block of its own at the very end, after the last breakpoint${isAutomatic ? " (top-level cache_control would move onto it, so mark the block before it instead)" : ""}`;
}

import { getOrAdd, nth } from "../../common/lists.ts";
import type { SharedText } from "../../common/rope.ts";
import type { Captured, Place } from "../../contract/quote.ts";
import type { Span } from "../../contract/views.ts";
import type { Prompt } from "../../read/prompt/prompt.ts";
import type { Alignment, Edit } from "./alignment.ts";
import { spansOf } from "./spans.ts";
import type { VolatileKind } from "./volatile.ts";
import { volatileKind } from "./volatile.ts";

/** The two texts of an edit. The side that lacks the block is empty. */
export const textsOf = ({ before, after }: Alignment, edit: Edit): [before: SharedText, after: SharedText] => [
  edit.type === "added" ? "" : nth(before.blocks, edit.before).text,
  edit.type === "removed" ? "" : nth(after.blocks, edit.after).text,
];

const known = new WeakMap<Edit, Span[]>();

export const spansOfEdit = (alignment: Alignment, edit: Edit): Span[] =>
  getOrAdd(known, edit, () => spansOf(...textsOf(alignment, edit), edit.kept));

/** The text around the first changed span of an edit, as far as both prompts share it. */
export function excerptOf(alignment: Alignment, edit: Edit): Place["excerpt"] {
  if (edit.twin !== undefined && edit.section === "tools") return orderOfTools(alignment, edit);
  const [span, next] = spansOfEdit(alignment, edit);
  if (!span) return undefined;
  const [before, after] = textsOf(alignment, edit);
  const is = edit.type === "edited" && volatileKind(before, after, span) ? "volatile" : undefined;
  // A block that moved gave its place to another, or took another's.
  const inItsPlace = ({ blocks }: Prompt, at: number) => ({
    text: edit.twin === undefined ? "" : (blocks[at]?.text ?? ""),
  });
  return {
    lead: { text: after, range: [0, span.after[0]] },
    removed:
      edit.type === "added" ? inItsPlace(alignment.before, edit.before) : { text: before, range: span.before, is },
    added: edit.type === "removed" ? inItsPlace(alignment.after, edit.after) : { text: after, range: span.after, is },
    trail: { text: after, range: [span.after[1], next?.after[0] ?? after.length] },
  };
}

function orderOfTools({ before, after }: Alignment, edit: Edit): Place["excerpt"] {
  const names = ({ blocks, toolsEnd }: Prompt, from: number): Captured => ({
    text: blocks
      .slice(from, toolsEnd)
      .map(({ name }) => name)
      .join(", "),
    is: "tool-names",
  });
  return {
    lead: { text: "" },
    removed: names(before, edit.before),
    added: names(after, edit.after),
    trail: { text: "" },
  };
}

/** For each changed span of an edit, its kind of volatile value or null. */
export function volatileKinds(alignment: Alignment, edit: Edit): (VolatileKind | null)[] {
  if (edit.type !== "edited") return [null];
  return spansOfEdit(alignment, edit).map((span) => volatileKind(...textsOf(alignment, edit), span));
}

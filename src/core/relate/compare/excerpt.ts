import { getOrAdd, nth } from "../../common/lists.ts";
import { clip, sliceWhole } from "../../common/text.ts";
import type { Excerpt } from "../../contract/report.ts";
import type { Span } from "../../contract/views.ts";
import type { Prompt } from "../../read/prompt/prompt.ts";
import { maskForSharing } from "../../secrets.ts";
import type { Alignment, Edit } from "./alignment.ts";
import { spansOf } from "./spans.ts";

const CONTEXT = 60;
const CHANGED = 120;
/** Masking needs to see the whole of an address or key that the excerpt only touches. */
const MARGIN = 400;

/** The two texts of an edit. The side that lacks the block is empty. */
export const textsOf = ({ before, after }: Alignment, edit: Edit): [before: string, after: string] => [
  edit.type === "added" ? "" : nth(before.blocks, edit.before).text,
  edit.type === "removed" ? "" : nth(after.blocks, edit.after).text,
];

const known = new WeakMap<Edit, Span[]>();

export const spansOfEdit = (alignment: Alignment, edit: Edit): Span[] =>
  getOrAdd(known, edit, () => spansOf(...textsOf(alignment, edit)));

/** A part of a text, safe to share and cut to `most` characters. */
export function shareable(text: string, [start, end]: [number, number] = [0, text.length], most = CHANGED): string {
  const from = Math.max(0, start - MARGIN);
  const stop = Math.min(end, start + most + 1);
  return clip(sliceWhole(maskForSharing(text.slice(from, stop + MARGIN)), start - from, stop - from), most);
}

/** Context stops at the edge of a line where there is one, and otherwise between words. */
const leadOf = (text: string, isCut: boolean): string =>
  /\n(.+\n?|\n)$/.exec(text)?.[1] ?? (isCut ? text.replace(/^(\S{0,20} )?/, "…") : text);
const trailOf = (text: string, isCut: boolean): string =>
  /^(.*)\n/.exec(text)?.[1] ?? (isCut ? text.replace(/( \S{0,20})?$/, "…") : text);

/** The text around one changed span of an edit, as far as both prompts share it. */
export function excerptOf(alignment: Alignment, edit: Edit, index = 0): Excerpt | undefined {
  if (edit.twin !== undefined && edit.section === "tools") return orderOfTools(alignment, edit);
  const spans = spansOfEdit(alignment, edit);
  const span = spans[index];
  if (!span) return undefined;
  const [before, after] = textsOf(alignment, edit);
  const [start, end] = span.after;
  const from = Math.max(start - CONTEXT, spans[index - 1]?.after[1] ?? 0);
  const to = Math.min(end + CONTEXT, spans[index + 1]?.after[0] ?? after.length);
  // A block that moved gave its place to another, or took another's.
  const inItsPlace = ({ blocks }: Prompt, at: number) =>
    edit.twin === undefined ? "" : shareable(blocks[at]?.text ?? "");
  return {
    lead: leadOf(shareable(after, [from, start]), from > 0),
    removed: edit.type === "added" ? inItsPlace(alignment.before, edit.before) : shareable(before, span.before),
    added: edit.type === "removed" ? inItsPlace(alignment.after, edit.after) : shareable(after, span.after),
    trail: trailOf(shareable(after, [end, to]), to < after.length),
  };
}

function orderOfTools({ before, after }: Alignment, edit: Edit): Excerpt {
  const names = ({ blocks, toolsEnd }: Prompt, from: number) =>
    shareable(
      blocks
        .slice(from, toolsEnd)
        .map(({ name }) => name)
        .join(", "),
    );
  return {
    lead: edit.after ? "…, " : "",
    removed: names(before, edit.before),
    added: names(after, edit.after),
    trail: "",
  };
}

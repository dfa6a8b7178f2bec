import type { ComponentChild } from "preact";
import type { Range } from "../core/contract/views.ts";
import { reveal } from "../core/present/invisible.ts";

/** A mark up to this long moves to the next line whole, where it is easier to compare. */
const LONGEST_VALUE = 40;

export interface MarkedProps {
  text: string;
  /** The part to draw; all of it by default. */
  range?: Range;
  /** In order and apart. */
  marks?: Range[];
  caret?: number;
  /** Its white space is only layout, and gets no signs. */
  indented?: boolean;
}

/** Captured text with its marks, the caret at the first changed byte, and invisible characters made visible. */
export function Marked({
  text,
  range: [start, end] = [0, text.length],
  marks = [],
  caret = -1,
  indented,
}: MarkedProps) {
  const piece = (from: number, to: number, changed: boolean): ComponentChild[] =>
    caret >= from && (caret < to || (caret === end && to === end && !changed))
      ? [visible(text.slice(from, caret), changed), <i class="caret" />, visible(text.slice(caret, to), changed)]
      : visible(text.slice(from, to), changed);

  const parts: ComponentChild[] = [];
  let at = start;
  for (const mark of marks) {
    const [from, to] = [Math.max(mark[0], at), Math.min(mark[1], end)];
    if (from >= to) continue;
    const value = to - from <= LONGEST_VALUE && !text.slice(from, to).includes("\n");
    parts.push(piece(at, from, false), <mark class={value ? "value" : "passage"}>{piece(from, to, !indented)}</mark>);
    at = to;
  }
  return <>{[...parts, piece(at, end, false)]}</>;
}

const visible = (text: string, changed: boolean) =>
  reveal(text, changed).map((part, index) => (index % 2 ? <span class="sign">{part}</span> : part));

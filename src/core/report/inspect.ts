import { nth } from "../common/lists.ts";
import { utf8Length } from "../common/measure.ts";
import { partOf } from "../common/rope.ts";
import { commonPrefix, isSameText } from "../common/text.ts";
import type { BlockView, Comparison, DiffStep } from "../contract/views.ts";
import type { Explained } from "../explain/explain.ts";
import type { Body } from "../read/body/body.ts";
import { pointer } from "../read/body/body.ts";
import type { Block } from "../read/prompt/block.ts";
import { sectionOf } from "../read/prompt/prompt.ts";
import { align } from "../relate/compare/align.ts";
import type { Alignment } from "../relate/compare/alignment.ts";
import { spansOfEdit, textsOf } from "../relate/compare/excerpt.ts";
import { tokensOfBlock } from "../relate/tokens.ts";
import type { Turn } from "../relate/turn.ts";
import { changeOf } from "./rows.ts";

export function viewBlocks({ prompt, markers, tokens, call }: Turn): BlockView[] {
  const marked = new Set(call.rules.entries === "breakpoints" ? markers.map(({ end }) => end - 1) : []);
  return prompt.blocks.map((block, i) => ({
    section: sectionOf(prompt, i),
    kind: block.kind,
    role: block.role,
    name: block.name,
    pointer: prompt.pieceOf[i] === -1 ? null : pointer(prompt.body.pathTo(nth(prompt.pieceOf, i))) + block.path,
    text: String(block.text),
    bytes: block.bytes,
    tokens: Math.round(tokensOfBlock(tokens, i)),
    start: Math.round(nth(tokens.at, i)),
    breakpoint: marked.has(i),
    images: block.hasMedia ? imagesOf(block) : [],
  }));
}

/** Raster types by the start of their base64, whatever type the request claims. */
const IMAGE_TYPES = { iVBORw0KGgo: "png", "/9j/": "jpeg", R0lGOD: "gif", UklGR: "webp" };

const imagesOf = (block: Block): string[] =>
  block.spelling().leaves.flatMap(({ type, text }) => {
    const data = type === "media" ? String(text).replace(/^data:[^,]{0,100},/, "") : "";
    const found = Object.entries(IMAGE_TYPES).find(([start]) => data.startsWith(start));
    return found ? `data:image/${found[1]};base64,${data}` : [];
  });

export function compareTurns({ turn, faults }: Explained, against: Turn): Comparison {
  const alignment = (against === turn.parent && turn.alignment) || align(against.prompt, turn.prompt);
  return {
    before: viewBlocks(against),
    after: viewBlocks(turn),
    steps: diffSteps(alignment),
    change: changeOf(alignment, faults, "unmasked"),
    rawByte: firstDifferingByte(against.prompt.body, turn.prompt.body),
  };
}

function firstDifferingByte(a: Body, b: Body): number | null {
  const [before, after] = [a.text(), b.text()];
  return isSameText(before, after) ? null : utf8Length(partOf(after, 0, commonPrefix(before, after)));
}

function diffSteps(alignment: Alignment): DiffStep[] {
  const { source, edits } = alignment;
  const steps: DiffStep[] = [];
  const arrivals = new Set(edits.flatMap(({ type, after }) => (type === "added" ? after : [])));
  let next = 0;
  const unchangedUpTo = (end: number) => {
    for (; next < end; next++) {
      const before = source[next] ?? -1;
      steps.push(before < 0 ? { type: "appended", after: next } : { type: "same", before, after: next });
    }
  };
  for (const edit of edits) {
    const { type, before, after, twin } = edit;
    unchangedUpTo(after);
    if (type !== "removed") next++;
    if (type === "edited")
      steps.push({
        type,
        before,
        after,
        caret: commonPrefix(...textsOf(alignment, edit)),
        spans: spansOfEdit(alignment, edit),
      });
    else if (type === "added")
      steps.push(twin === undefined ? { type, after } : { type: "moved", before: twin, after });
    else if (twin === undefined || !arrivals.has(twin)) steps.push({ type, before });
  }
  unchangedUpTo(source.length);
  return steps;
}

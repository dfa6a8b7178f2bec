import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, plural } from "../../../core/common/words.ts";
import type { BlockView, Comparison } from "../../../core/contract/views.ts";
import { Fold } from "../../controls/paged.tsx";
import { bringIntoView } from "../../controls/scroll.ts";
import { Stepper } from "../../controls/stepper.tsx";
import { PieceView } from "./piece.tsx";
import { isChange, piecesOf } from "./pieces.ts";

/** How many changes are drawn at a time. */
const PAGE = 8;
/** The first change shows only its start, if more would push the cause out of view. */
const OPENING_HEIGHT = 70;

/** `read` is where the read ended, in tokens, when the change lost this request its cache. */
export function Changes({ comparison, read }: { comparison: Comparison; read: number | null }) {
  const pieces = useMemo(() => piecesOf(comparison), [comparison]);
  const changes = useMemo(() => pieces.flatMap((piece, index) => (isChange(piece) ? [index] : [])), [pieces]);
  const unread = useMemo(() => (read === null ? undefined : blocksPast(comparison.after, read)), [comparison, read]);
  const [current, setCurrent] = useState(0);
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    bringIntoView(root.current?.querySelector(".current"), "nearest", current ? Infinity : OPENING_HEIGHT);
  }, [current]);

  const first = current - (current % PAGE);
  const later = changes.length - first - PAGE;
  const start = first ? (changes[first - 1] ?? 0) + 1 : 0;
  const { change, rawByte } = comparison;
  return (
    <div class="changes" ref={root}>
      <div class="changes-head">
        {change ? (
          <p class="first-change">
            <b>First changed byte: {count(change.byte)}</b> <span class="faint">at</span> <code>{change.pointer}</code>
          </p>
        ) : (
          <p class="no-change">
            <b>No change.</b>{" "}
            {rawByte === null ? "The two bodies are identical." : "This prompt repeats the other, in cache order."}
          </p>
        )}
        {changes.length > 1 && <Stepper noun="change" index={current} total={changes.length} onStep={setCurrent} />}
      </div>
      {change?.branch && <p class="faint">A branch: the rest of the other prompt was abandoned, which is no fault.</p>}
      <div class="lines diff">
        {first > 0 && <Fold onOpen={() => setCurrent(first - 1)}>{plural(first, "earlier change")}</Fold>}
        {pieces.slice(start, changes[first + PAGE]).map((piece, offset) => {
          const index = start + offset;
          return (
            <div key={index} class={index === changes[current] ? "piece current" : "piece"}>
              <PieceView piece={piece} unread={index > (changes[0] ?? index) ? unread : undefined} />
            </div>
          );
        })}
        {later > 0 && <Fold onOpen={() => setCurrent(first + PAGE)}>{plural(later, "more change")}</Fold>}
      </div>
    </div>
  );
}

/** Token positions are estimates, so a block goes by its middle. */
const blocksPast = (blocks: BlockView[], read: number): Set<BlockView> =>
  new Set(blocks.filter(({ start, tokens }) => start + tokens / 2 > read));

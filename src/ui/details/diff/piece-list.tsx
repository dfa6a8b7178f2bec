import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../../../core/common/words.ts";
import type { BlockView } from "../../../core/contract/views.ts";
import { Fold } from "../../controls/paged.tsx";
import { bringIntoView } from "../../controls/scroll.ts";
import { Stepper } from "../../controls/stepper.tsx";
import { PieceView } from "./piece.tsx";
import { isChange, type Piece } from "./pieces.ts";

/** How many changes are drawn at a time. */
const PAGE = 8;
/** The first change shows only its start, if more would push the cause out of view. */
const OPENING_HEIGHT = 70;

interface Props {
  pieces: Piece[];
  /** The blocks that the first change kept from being read. */
  unread?: Set<BlockView>;
  /** Leaves the page where it is until the user steps to a change. */
  still?: boolean;
  /** The heading. */
  children: ComponentChildren;
}

/** A diff, a page of changes at a time, with buttons that step through them. */
export function PieceList({ pieces, unread, still, children }: Props) {
  const changes = useMemo(() => pieces.flatMap((piece, index) => (isChange(piece) ? [index] : [])), [pieces]);
  const [chosen, setCurrent] = useState<number | null>(null);
  const current = Math.max(0, Math.min(chosen ?? 0, changes.length - 1));
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (still && chosen === null) return;
    bringIntoView(root.current?.querySelector(".current"), "nearest", current ? Infinity : OPENING_HEIGHT);
  }, [chosen]);

  const first = current - (current % PAGE);
  const later = changes.length - first - PAGE;
  const start = first ? (changes[first - 1] ?? 0) + 1 : 0;
  return (
    <div class="changes" ref={root}>
      <div class="changes-head">
        <div>{children}</div>
        {changes.length > 1 && <Stepper noun="change" index={current} total={changes.length} onStep={setCurrent} />}
      </div>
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

import { useMemo } from "preact/hooks";
import { count } from "../../../core/common/words.ts";
import type { BlockView, Comparison } from "../../../core/contract/views.ts";
import { PieceList } from "./piece-list.tsx";
import { piecesOf } from "./pieces.ts";

interface Props {
  comparison: Comparison;
  /** Where the read ended, in tokens, when the change lost this request its cache. */
  read: number | null;
  still?: boolean;
}

export function Changes({ comparison, read, still }: Props) {
  const pieces = useMemo(() => piecesOf(comparison), [comparison]);
  const unread = useMemo(() => (read === null ? undefined : blocksPast(comparison.after, read)), [comparison, read]);
  const { change, rawByte } = comparison;
  return (
    <PieceList pieces={pieces} unread={unread} still={still}>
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
      {change?.branch && <p class="faint">A branch: the rest of the other prompt was abandoned, which is no fault.</p>}
    </PieceList>
  );
}

/** Token positions are estimates, so a block goes by its middle. */
const blocksPast = (blocks: BlockView[], read: number): Set<BlockView> =>
  new Set(blocks.filter(({ start, tokens }) => start + tokens / 2 > read));

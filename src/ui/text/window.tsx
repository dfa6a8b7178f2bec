import { useState } from "preact/hooks";
import { atCharacter } from "../../core/common/text.ts";
import { plural } from "../../core/common/words.ts";
import type { Range } from "../../core/contract/views.ts";
import { Marked, type MarkedProps } from "../../figures/marked.tsx";
import { Fold } from "../controls/paged.tsx";

const STEP = 8000;
const MOST = 3 * STEP;

interface Props extends MarkedProps {
  /** The offset to open at, and how much to show on each side of it. */
  focus?: number;
  reach?: number;
}

/** A text of any length, of which only a window is drawn. The window grows, and then slides. */
export function TextWindow({ focus, reach = STEP / 2, ...marked }: Props) {
  const { text, range: [first, last] = [0, text.length] } = marked;
  const centre = focus ?? first;
  const [[from, to], setWindow] = useState<Range>([centre - reach, centre + reach]);
  // A fold over a few characters would take more room than they do.
  const start = from - first < 40 ? first : atCharacter(text, from);
  const end = last - to < 40 ? last : atCharacter(text, to);
  return (
    <>
      {start > first && (
        <Fold onOpen={() => setWindow([start - STEP, Math.min(end, start - STEP + MOST)])}>
          {plural(start - first, "earlier character")}
        </Fold>
      )}
      <Marked {...marked} range={[start, end]} />
      {end < last && (
        <Fold onOpen={() => setWindow([Math.max(start, end + STEP - MOST), end + STEP])}>
          {plural(last - end, "more character")}
        </Fold>
      )}
    </>
  );
}

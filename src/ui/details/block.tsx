import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../core/common/words.ts";
import type { BlockView, Range } from "../../core/contract/views.ts";
import { size } from "../../core/present/wording.ts";
import { Line } from "../../figures/lines.tsx";
import { TextWindow } from "../text/window.tsx";
import { blockName } from "./block-name.ts";

/** Only inline images are drawn: nothing in a prompt may cause a fetch. */
export function Images({ block }: { block: BlockView }) {
  return (
    <>
      {block.images.map(
        (url) => url.startsWith("data:image/") && <img src={url} alt={`Inline, in ${blockName(block)}`} />,
      )}
    </>
  );
}

export function BlockText({ block, reach, marks }: { block: BlockView; reach?: number; marks?: Range[] }) {
  const focus = marks?.[0]?.[0];
  return (
    <>
      <Images block={block} />
      <TextWindow key={focus} text={block.text} reach={reach} marks={marks} focus={focus} />
    </>
  );
}

/** A summary line whose content is drawn only once it is opened. */
export function Disclosure({
  summary,
  open = false,
  children,
}: {
  summary: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}) {
  const [opened, setOpened] = useState(open);
  return (
    <details open={opened} onToggle={(event) => setOpened(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {opened && children}
    </details>
  );
}

export function Block({ block, marks, note }: { block: BlockView; marks?: Range[]; note?: string }) {
  const summary = (
    <>
      <b>{blockName(block)}</b>
      <span class="glimpse faint">{block.text.slice(0, 160)}</span>
      {note && <span class="tag">{note}</span>}
      {block.breakpoint && <span class="tag">◆ breakpoint</span>}
      <span class="number">≈ {count(block.tokens)} tokens</span>
      <span class="number faint bytes">{size(block.bytes)}</span>
    </>
  );
  return (
    <Disclosure summary={summary} open={!!marks}>
      {block.pointer && <code class="pointer faint">{block.pointer}</code>}
      <Line tone="same">
        <BlockText block={block} marks={marks} reach={marks && 200} />
      </Line>
    </Disclosure>
  );
}

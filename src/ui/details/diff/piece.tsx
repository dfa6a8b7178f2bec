import { plural } from "../../../core/common/words.ts";
import type { BlockView, Range } from "../../../core/contract/views.ts";
import { size } from "../../../core/present/wording.ts";
import { Line } from "../../../figures/lines.tsx";
import { Marked } from "../../../figures/marked.tsx";
import { Paged } from "../../controls/paged.tsx";
import { TextWindow } from "../../text/window.tsx";
import { Block, BlockText, Disclosure, Images } from "../block.tsx";
import { blockName } from "../block-name.ts";
import type { Piece, Side } from "./pieces.ts";

const REACH = 400;

/** `unread` are the blocks that a change before this piece kept from being read. */
export function PieceView({ piece, unread }: { piece: Piece; unread?: Set<BlockView> }) {
  const unchanged = (block?: BlockView) =>
    block && unread?.has(block) ? "unchanged, but no longer cached" : "unchanged";
  switch (piece.type) {
    case "same":
    case "appended":
      return (
        <Disclosure
          summary={`${census(piece.blocks)} ${piece.type === "same" ? unchanged(piece.blocks[0]) : "appended"}`}
        >
          <div class="blocks">
            <Paged items={piece.blocks} size={40}>
              {(blocks) => blocks.map((block) => <Block block={block} />)}
            </Paged>
          </div>
        </Disclosure>
      );
    case "removed":
    case "added": {
      const tone = piece.type;
      const line = (block: BlockView) => (
        <Line tone={tone}>
          <div>
            <b>{blockName(block)}</b> {tone}
          </div>
          <BlockText block={block} reach={REACH / 2} />
        </Line>
      );
      return (
        <Paged items={piece.blocks} size={3}>
          {(blocks) => blocks.map(line)}
        </Paged>
      );
    }
    case "moved":
      return (
        <Paged items={piece.moves} size={12}>
          {(moves) =>
            moves.map(({ block, from, to }) => (
              <Line tone="moved">
                <b>{blockName(block)}</b>{" "}
                {from === to ? `is still at place ${to}, among other neighbours` : `moved from place ${from} to ${to}`}
                {block.kind !== "tool" && (
                  <div>
                    <BlockText block={block} reach={REACH / 4} />
                  </div>
                )}
              </Line>
            ))
          }
        </Paged>
      );
    case "heading":
      return (
        <p class="heading">
          {piece.name && <b>{piece.name}</b>} <code class="faint">{piece.place}</code>
        </p>
      );
    case "context":
      return (
        <Line tone="same">
          <Marked text={piece.text} range={piece.range} />
        </Line>
      );
    case "folded":
      return (
        <Disclosure summary={`${extent(piece.text, piece.range)} ${unchanged(piece.block)}`}>
          <Line tone="same">
            <TextWindow text={piece.text} range={piece.range} />
          </Line>
        </Disclosure>
      );
    case "images":
      return (
        <>
          <Line tone="removed">
            {size(piece.before.bytes)}
            <Images block={piece.before} />
          </Line>
          <Line tone="added">
            {size(piece.after.bytes)}
            <Images block={piece.after} />
          </Line>
        </>
      );
    case "lines": {
      const side = (tone: "removed" | "added", text: string) =>
        text && (
          <Line tone={tone}>
            <TextWindow text={text} reach={2 * REACH} />
          </Line>
        );
      return (
        <>
          {side("removed", piece.before)}
          {side("added", piece.after)}
        </>
      );
    }
    case "edit": {
      const side = (props: Side) => <TextWindow {...props} focus={props.caret} reach={REACH} />;
      return (
        <>
          <Line tone="removed">{side(piece.before)}</Line>
          <Line tone="added">{side(piece.after)}</Line>
        </>
      );
    }
  }
}

const NOUNS = { tools: "tool", system: "system block", messages: "message block" };

/** "12 tools and 1 system block" */
export const census = (blocks: BlockView[]): string =>
  Object.entries(NOUNS)
    .flatMap(([section, noun]) => {
      const total = blocks.filter((block) => block.section === section).length;
      return total ? [plural(total, noun)] : [];
    })
    .join(", ")
    .replace(/, (?!.*, )/, " and ");

function extent(text: string, [start, end]: Range): string {
  const lines = text.slice(start, end).split("\n").length;
  return lines > 1 ? plural(lines, "line") : plural(end - start, "character");
}

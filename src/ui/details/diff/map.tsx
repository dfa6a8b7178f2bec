import { count, plural } from "../../../core/common/words.ts";
import type { RequestReport } from "../../../core/contract/report.ts";
import type { BlockView, Comparison } from "../../../core/contract/views.ts";
import { cacheCount } from "../../../core/present/wording.ts";
import { Bar, inputTokens, share } from "../../../figures/request.tsx";

interface Props {
  row: RequestReport;
  blocks: BlockView[];
  comparison?: Comparison;
}

/** The prompt on one scale of tokens: its parts above, and what the cache did with them below. */
export function PromptMap({ row, blocks, comparison }: Props) {
  const unseen = blocks[0]?.start ?? 0;
  const starts = [unseen, ...blocks.map(({ start, tokens }) => start + tokens)];
  const total = starts.at(-1) ?? 0;
  if (!total) return null;

  const parts = unseen ? [{ name: "added by the server", tokens: unseen, blocks: 0 }] : [];
  const appended = new Set(comparison?.steps.flatMap((step) => (step.type === "appended" ? [step.after] : [])));
  blocks.forEach((block, index) => {
    const name = appended.has(index) ? "appended" : block.kind === "held" ? "held by provider" : block.section;
    const last = parts.at(-1);
    if (last?.name !== name) parts.push({ name, tokens: block.tokens, blocks: 1 });
    else Object.assign(last, { tokens: last.tokens + block.tokens, blocks: last.blocks + 1 });
  });
  const breakpoints = blocks.flatMap((block, index) => (block.breakpoint ? [starts[index + 1] ?? 0] : []));
  const changeAt = comparison?.change ? tokenOfChange(comparison, starts) : null;
  const read = cacheCount(row, "read");
  const at = (tokens: number) => ({ left: share(tokens, total) });
  return (
    <figure class="map">
      <div class="pins" aria-hidden="true">
        {breakpoints.slice(0, 50).map((tokens) => (
          <span style={at(tokens)} title={`Breakpoint at ≈ token ${count(tokens)}`}>
            ◆
          </span>
        ))}
        {changeAt !== null && (
          <span class="change" style={at(changeAt)}>
            ▼
          </span>
        )}
      </div>
      <div class="parts">
        {parts.slice(0, 50).map((part) => (
          <span
            style={{ width: share(part.tokens, total) }}
            title={`${part.name}: ${part.blocks ? `${plural(part.blocks, "block")}, ` : ""}≈ ${plural(part.tokens, "token")}`}
          >
            {part.tokens / total > part.name.length / 60 && part.name}
          </span>
        ))}
      </div>
      <Bar row={row} scale={inputTokens(row)} />
      <figcaption class="faint inline">
        {changeAt !== null && (
          <span>
            <span class="bad">▼</span> change at ≈ token {count(changeAt)}
          </span>
        )}
        {breakpoints.length > 0 && <span>◆ {plural(breakpoints.length, "breakpoint")}</span>}
        {read !== null && (
          <span class="legend">
            <span>
              {read > 0 && <i class="read" />}
              {read ? `read ended at token ${count(read)} of ${count(inputTokens(row))}` : "nothing was read"}
            </span>
          </span>
        )}
      </figcaption>
    </figure>
  );
}

function tokenOfChange({ steps, after }: Comparison, starts: number[]): number {
  const index = steps.findIndex((step) => step.type !== "same");
  const step = steps[index];
  // Every step before the first change is one block that both prompts share.
  const start = starts[index] ?? starts.at(-1) ?? 0;
  const block = after[index];
  return step?.type === "edited" && block?.text ? start + (block.tokens * step.caret) / block.text.length : start;
}

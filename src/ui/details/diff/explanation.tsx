import { count, dollars, plural } from "../../../core/common/words.ts";
import type { RequestReport } from "../../../core/contract/report.ts";
import { describe, verdictText } from "../../../core/present/wording.ts";
import { Fix } from "../../../figures/findings.tsx";
import { inputTokens } from "../../../figures/request.tsx";
import { BuiltAt } from "../../source/built-at.tsx";
import { CopyBrief } from "../../source/copy-brief.tsx";
import { usePanel } from "../../state/panel.ts";

/** What happened to this request's cache, and what to do about it. */
export function Explanation({ row }: { row: RequestReport }) {
  const findings = usePanel().session.overview.value?.findings ?? [];
  if (!row.causes.length)
    return (
      <div>
        <h2>{row.verdict === "unknown" ? "Cache usage is not known" : verdictText(row)}</h2>
        <p>{outcome(row)}</p>
      </div>
    );
  return (
    <>
      {row.causes.map((cause, index) => {
        const finding = findings.find(({ cause: id, ids }) => id === cause.id && ids.includes(row.id));
        const title = (
          <>
            {cause.title}
            {row.verdict === "unknown" && <span class="tag">predicted</span>}
          </>
        );
        const brief = finding && finding.kind !== "unavoidable" && <CopyBrief finding={finding} id={row.id} />;
        const builtAt = finding && <BuiltAt finding={finding} id={row.id} />;
        const fix = <Fix finding={finding}>{finding?.fix ?? cause.fix}</Fix>;
        // Further causes are folded, so that the first one and its diff fit a narrow pane together.
        return index > 0 ? (
          <details class="also">
            <summary>Also: {title}</summary>
            <div class="stack">
              <p>{describe(cause)}</p>
              {builtAt}
              {fix}
              <div>{brief}</div>
            </div>
          </details>
        ) : (
          <div class="cause stack">
            <div>
              <div class="inline">
                <h2>{title}</h2>
                {brief}
              </div>
              <p>
                {describe(cause)} <Loss row={row} />
              </p>
              {builtAt}
            </div>
            {fix}
          </div>
        );
      })}
      {row.providerDiagnosis && (
        <p>
          The provider's own diagnosis: <code>{row.providerDiagnosis}</code>
        </p>
      )}
    </>
  );
}

function Loss({ row: { lostTokens, wastedUsd } }: { row: RequestReport }) {
  if (!lostTokens) return null;
  return (
    <>
      About {plural(lostTokens, "token")} sent before went unread
      {wastedUsd ? (
        <>
          , which wasted <b class="bad number">≈ {dollars(wastedUsd)}</b>
        </>
      ) : null}
      .
    </>
  );
}

function outcome(row: RequestReport): string {
  const read = row.usage?.read ?? 0;
  switch (row.verdict) {
    case "hit":
      return `${count(read)} of ${plural(inputTokens(row), "input token")} came from the cache, and nothing that could have been read was lost.`;
    case "first":
      if (row.parentId !== null) return "The request before it was too short to cache, so there was nothing to read.";
      return `No earlier request in this session shares its prompt. ${read ? `It read ${plural(read, "token")} from a cache that was already warm.` : "The next one can read what it leaves in the cache."}`;
    case "failed":
      return row.status
        ? "The call was answered with an error."
        : "No answer arrived: the call was cancelled, blocked or cut off.";
    default:
      return "Without the provider's counts, a hit cannot be told from a miss.";
  }
}

import type { ComponentChildren } from "preact";
import { count } from "../core/common/words.ts";
import type { Finding } from "../core/contract/report.ts";
import { byKind, describe, fixLabel, impact, recovers, titleOf } from "../core/present/wording.ts";
import { ExcerptDiff } from "./lines.tsx";

interface Props {
  findings: Finding[];
  /** How each finding leads to its requests. */
  footer: (finding: Finding) => ComponentChildren;
}

export function Findings({ findings, footer }: Props) {
  return (
    <>
      {byKind(findings).map(([heading, found]) => (
        <div key={heading} class="stack">
          <h2>{heading}</h2>
          {found.map((finding, index) => (
            <FindingCard key={finding.key} finding={finding} rank={finding.kind === "fix" ? index + 1 : null}>
              {footer(finding)}
            </FindingCard>
          ))}
        </div>
      ))}
    </>
  );
}

function FindingCard({
  finding,
  rank,
  children,
}: {
  finding: Finding;
  rank: number | null;
  children: ComponentChildren;
}) {
  const { example } = finding;
  const gain = recovers(finding);
  return (
    <article class="finding stack">
      <div>
        <div class="inline">
          <h3>
            {rank && `${rank}. `}
            {titleOf(finding)}
          </h3>
          {gain && <b class="good">Recovers {gain}</b>}
        </div>
        <p class="faint">{impact(finding)}</p>
      </div>
      <p>{describe(finding)}</p>
      {example?.excerpt && <ExcerptDiff excerpt={example.excerpt} />}
      {example && (
        <p class="faint">
          First at byte {count(example.byte)}, in <code>{example.pointer}</code>
        </p>
      )}
      <Fix finding={finding}>{finding.fix}</Fix>
      {children}
    </article>
  );
}

export function Fix({ finding, children }: { finding?: Finding; children: string }) {
  return (
    <p class={finding?.kind === "unavoidable" ? undefined : "fix"}>
      <b>{finding ? fixLabel(finding) : "Fix"}:</b> {children}
    </p>
  );
}

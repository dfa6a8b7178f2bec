import type { ComponentChildren } from "preact";
import type { Excerpt } from "../core/contract/report.ts";
import { Marked } from "./marked.tsx";

const SIGNS = { same: "", removed: "−", added: "+", moved: "↕" };

export function Line({ tone, children }: { tone: keyof typeof SIGNS; children: ComponentChildren }) {
  return (
    <div class={`line ${tone}`}>
      <span>{SIGNS[tone]}</span>
      <div>{children}</div>
    </div>
  );
}

export function ExcerptDiff({ excerpt: { lead, removed, added, trail } }: { excerpt: Excerpt }) {
  const side = (tone: "removed" | "added", middle: string) =>
    lead + middle + trail && (
      <Line tone={tone}>
        <Marked text={lead + middle + trail} marks={[[lead.length, lead.length + middle.length]]} />
      </Line>
    );
  return (
    <div class="lines">
      {side("removed", removed)}
      {side("added", added)}
    </div>
  );
}

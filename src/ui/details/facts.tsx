import type { ComponentChild } from "preact";
import { CAVEATS } from "../../core/contract/caveats.ts";
import type { Caveat } from "../../core/contract/report.ts";
import { ConnectButton } from "../toolbar/recorder-dialog.tsx";

/** Named values under a heading; those that are null are left out. */
export function Facts({ title, facts }: { title: string; facts: [name: string, value: ComponentChild][] }) {
  return (
    <div class="stack">
      <h2>{title}</h2>
      <dl class="facts">
        {facts.map(
          ([name, value]) =>
            value !== null && (
              <div>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </div>
  );
}

export function Caveats({ caveats }: { caveats: Caveat[] }) {
  return (
    <>
      {caveats.map((caveat) => (
        <p class="note caveat">
          <b>{CAVEATS[caveat].label}.</b> {CAVEATS[caveat].text} {caveat === "partial" && <ConnectButton />}
        </p>
      ))}
    </>
  );
}

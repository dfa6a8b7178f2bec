import type { ComponentChildren } from "preact";
import { dollars, plural } from "../core/common/words.ts";
import type { Overview } from "../core/contract/report.ts";
import { estimateNote } from "../core/present/plan.ts";
import { type Headline, headlines, known } from "../core/present/wording.ts";

/** The session in a few figures. Children stand beside them. */
export function Summary({ overview, children }: { overview: Overview; children?: ComponentChildren }) {
  const note = estimateNote(overview);
  return (
    <section class="summary" aria-label="Summary">
      <dl>
        {[...headlines(overview.totals), ...cacheHeadline(overview)].map(({ label, value, hint, alarm }) => (
          <div title={hint}>
            <dt>{label}</dt>
            <dd class={alarm ? "bad" : value === "unknown" ? "unknown" : undefined}>{value}</dd>
          </div>
        ))}
      </dl>
      {note && <p class="faint simulated">{note}</p>}
      {children}
    </section>
  );
}

function cacheHeadline({ explicitCaches }: Overview): Headline[] {
  if (!explicitCaches.length) return [];
  const costs = explicitCaches.flatMap((cache) => [cache.creationUsd, cache.storageUsd]);
  const total = costs.reduce((sum, usd) => (sum === null || usd === null ? null : sum + usd), 0);
  return [
    {
      label: plural(explicitCaches.length, "explicit cache"),
      value: known(total, (usd) => `+ ${dollars(usd)}`, "unknown"),
      hint: "Creation and storage, which the other figures leave out",
    },
  ];
}

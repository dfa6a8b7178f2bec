import type { ComponentChildren } from "preact";
import { dollars, plural } from "../core/common/words.ts";
import type { Overview } from "../core/contract/report.ts";
import { type Headline, headlines, known, recovers } from "../core/present/wording.ts";

interface Props {
  overview: Overview;
  /** Follows the best fix. */
  children?: ComponentChildren;
}

export function Summary({ overview, children }: Props) {
  const best = overview.findings.find((finding) => finding.kind === "fix");
  const gain = best && recovers(best);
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
      {best && (
        <div class="best-fix note">
          <p>
            <b>Best fix: {best.title}.</b> {gain ? `Recovers ${gain} in` : "Affects"}{" "}
            {plural(best.ids.length, "request")}. {children}
          </p>
          <p title={best.fix}>{best.fix}</p>
        </div>
      )}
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

import { duration } from "../core/common/words.ts";
import type { Overview } from "../core/contract/report.ts";
import { firstTokenSamples } from "../core/present/wording.ts";
import { share } from "./request.tsx";

export function FirstToken(times: NonNullable<Overview["firstToken"]>) {
  const longest = Math.max(times.hitMs, times.missMs);
  return (
    <figure class="first-token">
      <figcaption>
        <b>Median time to first token</b>
      </figcaption>
      {firstTokenSamples(times).map(({ label, ms }, index) => (
        <>
          <span>{label}</span>
          <span class="number">{duration(ms)}</span>
          <span class="bar">
            <i class={index ? "lost" : "read"} style={{ width: share(ms, longest) }} />
          </span>
        </>
      ))}
    </figure>
  );
}

import type { Subject } from "../../export/brief-subject.ts";
import { useLoad } from "../controls/load.ts";
import { usePanel } from "../state/panel.ts";
import { SourceLink } from "./links.tsx";

/** "Built at prompt.ts:12". Nothing, unless the page's sources make it sure. */
export function BuiltAt({ finding, id }: Subject) {
  const { service, sources } = usePanel().host;
  const { value: place, error } = useLoad(async () => {
    if (!sources || !finding.example) return null;
    const { changed, frames } = await service.clues({ finding, id });
    return changed && sources.builtAt(changed, frames);
  }, [finding.key, id ?? finding.example?.id]);
  if (error) return <p class="built-at faint">The page's sources could not be searched: {error}</p>;
  return place ? (
    <p class="built-at">
      Built at <SourceLink place={place} />
      {place.unmapped && <span class="faint"> of the script that ran, which has no source map</span>}
    </p>
  ) : null;
}

import { usePanel } from "../state/panel.ts";
import type { SourcePlace } from "./sources.ts";

export const fileName = ({ path }: SourcePlace): string => path.split("/").findLast(Boolean) ?? path;

/** "prompt.ts:12", which opens in Sources where the browser can do that. */
export function SourceLink({ place }: { place: SourcePlace }) {
  const open = usePanel().host.sources?.open;
  const { path, line, column, target } = place;
  if (!path) return <span class="faint">(no file)</span>;
  const label = `${fileName(place)}:${line + 1}`;
  const whole = `${path}:${line + 1}:${column + 1}`;
  return open && target ? (
    <button type="button" class="link" title={`Open ${whole} in Sources`} onClick={() => open(target)}>
      {label}
    </button>
  ) : (
    <span title={whole}>{label}</span>
  );
}

import { usePanel } from "../state/panel.ts";
import type { SourcePlace } from "./sources.ts";

/** "prompt.ts:12", which opens in Sources where the browser can do that. */
export function SourceLink({ place }: { place: SourcePlace }) {
  const { host, notices } = usePanel();
  const open = host.sources?.open;
  const label = `${place.path.split("/").at(-1)}:${place.line + 1}`;
  const whole = `${place.path}:${place.line + 1}:${place.column + 1}`;
  return open ? (
    <button
      type="button"
      class="link"
      title={`Open ${whole} in Sources`}
      onClick={() => open(place).catch(notices.fail)}
    >
      {label}
    </button>
  ) : (
    <span title={whole}>{label}</span>
  );
}

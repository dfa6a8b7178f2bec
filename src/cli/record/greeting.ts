import { nth } from "../../core/common/lists.ts";
import type { Recorder } from "../../recorder/recorder.ts";
import { settingsFor } from "./sdks.ts";
import type { Upstream } from "./upstreams.ts";

const nameOf = ({ url }: Upstream) => url.href.replace(/\/$/, "");

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([first]) => first.length));
  return rows.map(([first, second]) => `  ${first.padEnd(width)}  ${second}`).join("\n");
}

const watching = ({ feed }: Recorder) =>
  `To watch live, choose "Connect to recorder" in the LLM tab and paste, once:\n  ${feed}`;

/** For a recorder that stands alone: how to point a server at it. */
export function serverGreeting(recorder: Recorder, upstreams: Upstream[], out: string): string {
  const paragraphs = upstreams.map((upstream, i) => {
    const { url, variable, path } = upstream;
    const origin = nth(recorder.urls, i);
    const settings = variable ? [{ setting: `${variable}=${origin}${path}`, sdk: "" }] : settingsFor(url, origin);
    const lines = columns(settings.map(({ setting, sdk }) => [setting, sdk && `# ${sdk}`]));
    return `For ${nameOf(upstream)}, start your server with ${settings.length > 1 ? "one of these" : "this"}:\n${lines}`;
  });
  return [`Recording calls in ${out}`, ...paragraphs, watching(recorder), "Press Ctrl+C to stop.\n"].join("\n\n");
}

/** For a command: where its calls will go. */
export function commandGreeting(recorder: Recorder, upstreams: Upstream[], out: string): string {
  const lines = columns(upstreams.map((upstream) => [upstream.variable ?? "", `→ ${nameOf(upstream)}`]));
  return `Recording calls in ${out}\n${lines}\n${watching(recorder)}\n`;
}

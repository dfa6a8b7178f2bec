import { groupBy } from "../../core/common/lists.ts";
import { plural } from "../../core/common/words.ts";
import { Table } from "../../figures/table.tsx";
import { fileName, SourceLink } from "./links.tsx";
import type { SourceFrame, Unmapped } from "./sources.ts";
import "./source.css";

const WHY_UNMAPPED: Record<Unmapped, string> = {
  "no-map": "No source map, so the lines are those of the script that ran.",
  "not-loaded": "No inspected page lists this script, so the lines are those of the script that ran.",
  changed: "The page's script no longer fits this stack. Send a new call to see today's lines.",
  rebuilt: "Built again since the page loaded, so the server's source map does not fit. Reload, and send a new call.",
  unreadable: "The page could not fetch the source map: it is missing, or CORS or the page's CSP refuses it.",
  "other-host": "The source map is on a host that the page has loaded nothing from, so it was not fetched.",
  "bad-map": "What the script names as its source map is none.",
};

const COLUMNS = [
  { label: "Function", text: (frame: SourceFrame) => <code>{frame.functionName || "(anonymous)"}</code> },
  { label: "Source", text: (frame: SourceFrame) => <SourceLink place={frame} /> },
];

/** The app's own frames, then the whole stack folded. */
export function Stack({ frames }: { frames: SourceFrame[] }) {
  const own = frames.filter(({ isLibrary }) => !isLibrary);
  const shown = own.length ? own : frames;
  const unmapped = groupBy(shown, (frame) => (frame.path ? frame.unmapped : undefined));
  // Capture ends a stack that it has cut with a frame that says so.
  const cut = frames.slice(-1).find(({ path, functionName }) => !path && functionName.endsWith("not kept)"));
  return (
    <div class="call-stack stack">
      {[...unmapped].map(
        ([why, inScripts]) =>
          why && (
            <p class="unmapped faint">
              <b>{[...new Set(inScripts.map(fileName))].join(", ")}:</b> {WHY_UNMAPPED[why]}
            </p>
          ),
      )}
      {!own.length && <p class="faint">No frame of this stack is in the app's own files.</p>}
      <Table name="frames" columns={COLUMNS} items={cut && own.length ? [...own, cut] : shown} />
      {frames.length > shown.length + (cut ? 1 : 0) && (
        <details>
          <summary>The whole stack, with libraries: {plural(frames.length, "frame")}</summary>
          <Table name="all-frames" columns={COLUMNS} items={frames} />
        </details>
      )}
    </div>
  );
}

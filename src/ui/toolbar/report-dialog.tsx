import { useState } from "preact/hooks";
import { size } from "../../core/present/wording.ts";
import { CopyButton } from "../controls/buttons.tsx";
import { Dialog, Problem } from "../controls/dialog.tsx";
import { useLoad } from "../controls/load.ts";
import type { ReportFormat } from "../host.ts";
import { usePanel } from "../state/panel.ts";
import { Reader } from "../text/reader.tsx";
import { EXPORTS } from "./export-menu.tsx";
import { WholeSession } from "./whole-session.tsx";

const TYPES: Record<ReportFormat, string> = {
  html: "text/html",
  md: "text/markdown",
  json: "application/json",
  csv: "text/csv",
};
const HOLDS = {
  none: "The report holds no prompt text.",
  safe: "Only dates, counters, tool names and white space are quoted. Other text is given by its length.",
  full: "The text around each change is quoted, and may be private. Read it before you share it.",
};
const PREVIEW_ROWS = 50;
const PREVIEW_BYTES = 2_000_000;

export function ReportDialog({ format, onClose }: { format: ReportFormat; onClose: () => void }) {
  const { host, files, session } = usePanel();
  const [excerpts, setExcerpts] = useState(true);
  const [full, setFull] = useState(false);
  const quoting = excerpts ? (full ? "full" : "safe") : "none";
  const { value, error } = useLoad(async () => {
    const file = new Blob([await host.service.render(format, { quoting, title: session.name.peek() })], {
      type: TYPES[format],
    });
    return { file, text: await file.slice(0, PREVIEW_BYTES).text() };
  }, [format, quoting]);
  const { file, text } = value ?? {};
  const cut = !!file && file.size > PREVIEW_BYTES;
  const save = () => {
    if (!file) return;
    files.save(file, format);
    onClose();
  };
  return (
    <Dialog large title={EXPORTS[format].label} onClose={onClose} onSubmit={save}>
      {format === "csv" ? (
        <p class="faint">A row per request, with no prompt text.</p>
      ) : (
        <div class="inline">
          <label>
            <input id="excerpts" type="checkbox" checked={excerpts} onChange={() => setExcerpts(!excerpts)} />
            Include excerpts
          </label>
          <label>
            <input
              id="full-excerpts"
              type="checkbox"
              checked={quoting === "full"}
              disabled={!excerpts}
              onChange={() => setFull(!full)}
            />
            In full
          </label>
          <span class="faint">{HOLDS[quoting]}</span>
        </div>
      )}
      <WholeSession />
      <Problem>{error}</Problem>
      <div class="preview pane" aria-busy={!file}>
        {text !== undefined && (format === "html" ? <HtmlPreview html={text} /> : <Reader text={text} />)}
      </div>
      <div class="inline actions">
        <span class="faint">
          {cut && `Previewing the first ${size(PREVIEW_BYTES)} of `}
          {file ? size(file.size) : !error && <progress aria-label="Preparing the report" />}
        </span>
        {text !== undefined && !cut && format !== "html" && <CopyButton text={() => text}>Copy</CopyButton>}
        <button type="submit" id="save" class="button primary" disabled={!file}>
          Save
        </button>
      </div>
    </Dialog>
  );
}

/** Long tables hold no prompt text, and drawing them whole would stall the panel. */
function HtmlPreview({ html }: { html: string }) {
  const shortened = html.replace(/<tbody>.*?(<\/tbody>|$)/gs, (body) => {
    const rows = body.split("</tr>", PREVIEW_ROWS + 2);
    if (rows.length < PREVIEW_ROWS + 2) return body;
    return `${rows.slice(0, PREVIEW_ROWS).join("</tr>")}</tr><tr><td colspan="20">The saved file has the remaining rows.</td></tr></tbody>`;
  });
  return <iframe title="Preview of the report" sandbox="" srcdoc={shortened} />;
}

import { useRef } from "preact/hooks";
import { IconButton } from "../controls/buttons.tsx";
import { rove } from "../controls/keys.ts";
import { usePanel } from "../state/panel.ts";

export const EXPORTS = {
  html: { label: "HTML report", use: "One file to send or print" },
  md: { label: "Markdown report", use: "For a pull request or a ticket" },
  json: { label: "JSON report", use: "The whole result, for scripts" },
  csv: { label: "CSV report", use: "A row per request" },
  har: { label: "Save session", use: "HAR with whole prompts" },
  fixed: { label: "Fixed requests", use: "HAR as the plan would send it" },
};

export function ExportMenu() {
  const { session, nav } = usePanel();
  const menu = useRef<HTMLDivElement>(null);
  const overview = session.overview.value;
  const empty = !session.rows.value.length && !overview?.unreadable.length && !overview?.explicitCaches.length;
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") event.stopPropagation();
    rove(event, "button:enabled", ["ArrowUp", "ArrowDown"]);
  };
  return (
    <>
      <IconButton
        id="export"
        icon="export"
        label="Export"
        caption="Export"
        aria-haspopup="menu"
        popovertarget="exports"
        disabled={empty}
      />
      <div id="exports" ref={menu} popover="auto" role="menu" aria-label="Export" onKeyDown={onKeyDown}>
        {(Object.keys(EXPORTS) as (keyof typeof EXPORTS)[]).map((format, index) => (
          <button
            type="button"
            role="menuitem"
            data-format={format}
            disabled={format === "fixed" && !overview?.plan.steps.length}
            autofocus={index === 0}
            onClick={() => {
              menu.current?.hidePopover();
              nav.dialog.value = format;
            }}
          >
            {EXPORTS[format].label}… <span class="faint">{EXPORTS[format].use}</span>
          </button>
        ))}
      </div>
    </>
  );
}

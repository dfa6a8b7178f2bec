import { useRef } from "preact/hooks";
import { plural } from "../../core/common/words.ts";
import { IconButton } from "../controls/buttons.tsx";
import { claim } from "../controls/keys.ts";
import { Split } from "../controls/split.tsx";
import { RequestDetails } from "../details/details.tsx";
import { usePanel } from "../state/panel.ts";
import { Empty } from "../views/empty.tsx";
import { Grid } from "./grid.tsx";

export function Requests() {
  const { session, nav } = usePanel();
  const root = useRef<HTMLDivElement>(null);
  const focus = (selector: string) => root.current?.querySelector<HTMLElement>(selector)?.focus();
  const row = nav.detailsOpen.value ? nav.selected.value : undefined;
  const scope = nav.scope.value;
  const open = () => {
    nav.detailsOpen.value = true;
    requestAnimationFrame(() => focus(".details [role=tab][aria-selected=true]"));
  };
  const close = () => {
    nav.detailsOpen.value = false;
    focus("[role=grid]");
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !row) return;
    claim(event);
    close();
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears Escape from the controls inside
    <div class="pane" ref={root} onKeyDown={onKeyDown}>
      <Split aside={row && <RequestDetails row={row} onClose={close} />}>
        {scope && (
          <div class="notice info scope">
            <p>
              Only the requests of <b>{scope.label}</b>
            </p>
            <IconButton icon="close" label="Show all requests" onClick={() => (nav.scope.value = null)} />
          </div>
        )}
        {nav.shown.value.length > 0 || session.rows.value.length === 0 ? (
          <Grid onEnter={open} />
        ) : (
          <Empty title="No request matches">
            <p>The filter hides {plural(session.rows.value.length, "request")}.</p>
            <button type="button" class="button" onClick={() => nav.showAll()}>
              Clear the filter
            </button>
          </Empty>
        )}
      </Split>
    </div>
  );
}

// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot place a window of rows in a list of any length
// biome-ignore-all lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the grid holds the focus and the keys for its rows
import { useLayoutEffect, useMemo } from "preact/hooks";
import { totalsOf } from "../../core/report/totals.ts";
import { cellClass } from "../../figures/table.tsx";
import { claim, rove } from "../controls/keys.ts";
import { usePanel } from "../state/panel.ts";
import { type GridColumn, gridColumns } from "./columns.tsx";
import { ROW_HEIGHT, useVirtualRows } from "./virtual.ts";

export function Grid({ onEnter }: { onEnter: () => void }) {
  const { session, nav } = usePanel();
  const all = session.rows.value;
  const rows = nav.shown.value;
  const pending = session.pending.value;
  const totals = session.overview.value?.totals;
  const columns = useMemo(() => gridColumns(totals ?? totalsOf(all), all), [all, totals]);
  const selected = nav.selected.value;
  const at = selected ? rows.indexOf(selected) : -1;
  const list = useVirtualRows(rows.length + pending.length, session.live.value && !nav.order.value, at >= 0);

  useLayoutEffect(() => {
    if (at >= 0) list.scrollTo(at);
  }, [selected?.id, nav.detailsOpen.value, nav.order.value]);
  useLayoutEffect(() => {
    if (at < 0 && nav.order.value) list.scrollTo(0);
  }, [nav.order.value]);
  useLayoutEffect(() => {
    // A link in another view led here, and went away with the focus.
    if (nav.scope.value && document.activeElement === document.body) list.ref.current?.focus();
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    if (rove(event, "[role=columnheader] button")) return;
    const page = Math.max(1, list.fit - 2);
    const from = at < 0 ? Math.ceil((list.ref.current?.scrollTop ?? 0) / ROW_HEIGHT) - 1 : at;
    const moves: Record<string, number> = {
      ArrowDown: from + 1,
      ArrowUp: from - 1,
      PageDown: from + page,
      PageUp: from - page,
      Home: 0,
      End: rows.length,
    };
    const opens = (event.key === "Enter" || event.key === " ") && event.target === event.currentTarget;
    const target = opens ? (at < 0 ? from + 1 : at) : moves[event.key];
    if (target === undefined) return;
    claim(event);
    list.ref.current?.focus();
    const index = Math.max(0, Math.min(rows.length - 1, target));
    nav.selectedId.value = rows[index]?.id ?? null;
    list.scrollTo(index);
    if (opens) onEnter();
  };

  return (
    <div
      ref={list.ref}
      class="requests"
      role="grid"
      tabIndex={0}
      aria-label="Requests"
      aria-rowcount={rows.length + 1}
      aria-activedescendant={at >= list.start && at < list.end ? `row-${selected?.number}` : undefined}
      style={{ "--row": `${ROW_HEIGHT}px`, "--digits": String(all.length).length }}
      onScroll={list.measure}
      onKeyDown={onKeyDown}
    >
      <div role="row" class="head" aria-rowindex={1}>
        {columns.map((column) => (
          <Heading key={column.name} column={column} />
        ))}
      </div>
      <div
        role="rowgroup"
        style={{
          height: `${rows.length * ROW_HEIGHT}px`,
          paddingTop: `${Math.min(list.start, rows.length) * ROW_HEIGHT}px`,
        }}
      >
        {rows.slice(list.start, list.end).map((row, offset) => (
          <div
            key={row.id}
            id={`row-${row.number}`}
            role="row"
            class={(list.start + offset) % 2 ? "odd" : undefined}
            data-id={row.id}
            data-verdict={row.verdict}
            aria-rowindex={list.start + offset + 2}
            aria-selected={row === selected}
            onClick={() => {
              nav.selectedId.value = row.id;
              nav.detailsOpen.value = true;
            }}
          >
            {columns.map((column) => (
              <div key={column.name} role="gridcell" data-column={column.name} class={cellClass(column, row)}>
                {column.text(row)}
              </div>
            ))}
          </div>
        ))}
      </div>
      {/* They cannot be selected, so they are no part of the grid. The footer announces them. */}
      {pending.map(({ id, label }) => (
        <div key={id} class="pending" aria-hidden="true">
          <div data-column="row" />
          <div data-column="model">{label}</div>
          <div data-column="verdict">Pending…</div>
          {columns.slice(3).map(({ name }) => (
            <div key={name} data-column={name} />
          ))}
        </div>
      ))}
    </div>
  );
}

/** A click sorts, a second reverses, and a third goes back to the order of start. */
function Heading({ column }: { column: GridColumn }) {
  const { order } = usePanel().nav;
  const { name, value: key, descending = false } = column;
  const current = order.value?.column === name ? order.value : null;
  const sort = () => {
    if (!current) order.value = { column: name, key, descending };
    else
      order.value =
        current.descending === descending && name !== "row" ? { ...current, descending: !descending } : null;
  };
  return (
    <div
      role="columnheader"
      data-column={name}
      class={cellClass(column)}
      aria-sort={current ? (current.descending ? "descending" : "ascending") : undefined}
    >
      <button type="button" tabIndex={-1} onClick={sort}>
        {column.label}
      </button>
    </div>
  );
}

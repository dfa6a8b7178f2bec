import { useState } from "preact/hooks";
import { count, dollars, plural } from "../../core/common/words.ts";
import { figure, hitRate } from "../../core/present/columns.ts";
import { known, short, size } from "../../core/present/wording.ts";
import { type DrawnColumn, Table } from "../../figures/table.tsx";
import { IconButton } from "../controls/buttons.tsx";
import { Dialog } from "../controls/dialog.tsx";
import { Paged } from "../controls/paged.tsx";
import { Page } from "../controls/tabs.tsx";
import type { SessionInfo } from "../host.ts";
import { usePanel } from "../state/panel.ts";
import { Empty } from "../views/empty.tsx";
import { Comparison } from "./comparison.tsx";

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const lossOf = ({ totals }: SessionInfo) =>
  known(
    totals?.wastedUsd,
    dollars,
    known(totals?.lostTokens, (tokens) => `${short(tokens)} tokens`),
  );

export function Sessions() {
  const { host, session, nav, notices } = usePanel();
  const sessions = session.stored.value;
  const [ticked, setTicked] = useState<string[]>([]);
  const [renaming, setRenaming] = useState<SessionInfo | null>(null);
  const [deleting, setDeleting] = useState<SessionInfo[] | null>(null);
  if (!sessions.length && session.storeFailure.value)
    return (
      <Empty title="The stored sessions could not be read">
        <p role="alert">{session.storeFailure}</p>
      </Empty>
    );
  if (!sessions.length)
    return (
      <Empty title="No stored sessions">
        <p>Each recording and import is kept here, on this machine, until you delete it.</p>
      </Empty>
    );

  const open = ({ id }: SessionInfo) => {
    if (id !== session.id.value) session.open(id);
    nav.view.value = "requests";
    document.getElementById("tab-requests")?.focus();
  };
  const tick = (id: string) =>
    setTicked(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked.slice(-1), id]);
  const rename = ({ id }: SessionInfo, name: string) => {
    if (name) host.service.rename(id, name).catch(notices.fail);
    setRenaming(null);
  };
  const remove = async (ids: string[]) => {
    setDeleting(null);
    const kept = await host.service.remove(ids);
    document.getElementById("tab-sessions")?.focus();
    if (kept.length)
      notices.add(
        `Kept ${plural(kept.length, "session")} still being recorded. Press Clear in its window, or close that window, and delete it then.`,
      );
    if (ids.some((id) => id === session.id.value && !kept.includes(id))) await session.openLive();
  };

  const columns: DrawnColumn<SessionInfo>[] = [
    {
      label: <span class="unseen">Compare</span>,
      text: ({ id, name }) => (
        <input type="checkbox" aria-label={`Compare ${name}`} checked={ticked.includes(id)} onChange={() => tick(id)} />
      ),
    },
    {
      label: "Session",
      text: (info) => (
        <>
          <button
            type="button"
            class="link session-name"
            aria-current={info.id === session.id.value}
            onClick={() => open(info)}
          >
            {info.name}
          </button>
          {info.id === session.capture.value?.sessionId && <span class="tag">live</span>}
          <div class="faint">{DATE.format(info.startedAt)}</div>
        </>
      ),
    },
    figure("Requests", ({ totals }) => totals?.requests ?? null, count),
    { label: hitRate.label, numeric: true, text: ({ totals }) => known(totals, hitRate.text) },
    figure("Cost", ({ totals }) => totals?.costUsd ?? null, dollars),
    { label: "≈ Wasted", numeric: true, text: lossOf, alarm: ({ totals }) => !!totals?.lostTokens },
    figure("Size", (info) => info.storedBytes, size),
    {
      label: <span class="unseen">Actions</span>,
      numeric: true,
      text: (info) => (
        <>
          <IconButton icon="rename" label={`Rename ${info.name}`} onClick={() => setRenaming(info)} />
          <IconButton icon="delete" label={`Delete ${info.name}`} onClick={() => setDeleting([info])} />
        </>
      ),
    },
  ];
  const [after, before] = sessions.filter(({ id }) => ticked.includes(id));
  return (
    <Page>
      <div class="inline sessions-head">
        <p class="faint">Tick two sessions to compare them, before and after a fix.</p>
        <span class="faint">{size(sessions.reduce((sum, info) => sum + info.storedBytes, 0))} stored</span>
        <button type="button" id="delete-all" class="button" onClick={() => setDeleting(sessions)}>
          Delete all
        </button>
      </div>
      <Paged items={sessions} size={50}>
        {(shown) => <Table name="sessions" columns={columns} items={shown} />}
      </Paged>
      {before && after && <Comparison key={before.id + after.id} older={before} newer={after} />}
      {renaming && (
        <Dialog
          title="Rename session"
          onClose={() => setRenaming(null)}
          onSubmit={(form) => rename(renaming, String(form.get("name")).trim())}
        >
          <input
            type="text"
            name="name"
            aria-label="Name"
            required
            maxLength={200}
            defaultValue={renaming.name}
            onFocus={(event) => event.currentTarget.select()}
          />
          <div class="inline actions">
            <button type="submit" class="button primary">
              Rename
            </button>
          </div>
        </Dialog>
      )}
      {deleting && (
        <Dialog
          title={`Delete ${plural(deleting.length, "session")}?`}
          onClose={() => setDeleting(null)}
          onSubmit={() => remove(deleting.map(({ id }) => id)).catch(notices.fail)}
        >
          <p>
            {deleting.length === 1 ? `“${deleting[0]?.name}” and its` : "Their"} prompts will be removed from this
            machine. This cannot be undone.
          </p>
          <div class="inline actions">
            <button type="button" class="button" onClick={() => setDeleting(null)}>
              Cancel
            </button>
            <button type="submit" id="delete" class="button primary">
              Delete
            </button>
          </div>
        </Dialog>
      )}
    </Page>
  );
}

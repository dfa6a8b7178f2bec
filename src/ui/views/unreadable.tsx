import { useState } from "preact/hooks";
import type { Unreadable } from "../../core/contract/report.ts";
import { unreadableColumns } from "../../core/present/columns.ts";
import { clock } from "../../core/present/wording.ts";
import { Table } from "../../figures/table.tsx";
import { IconButton } from "../controls/buttons.tsx";
import { Problem } from "../controls/dialog.tsx";
import { useLoad } from "../controls/load.ts";
import { Paged } from "../controls/paged.tsx";
import { Split } from "../controls/split.tsx";
import { Page } from "../controls/tabs.tsx";
import { Raw } from "../details/raw.tsx";
import { usePanel } from "../state/panel.ts";
import { Empty } from "./empty.tsx";

export function UnreadableView({ calls }: { calls: Unreadable[] }) {
  const [open, setOpen] = useState<Unreadable | null>(null);
  if (!calls.length) return <Empty title="No unreadable calls in this session" />;
  const inspect = (call: Unreadable) => (
    <button type="button" class="link number" onClick={() => setOpen(call)}>
      {clock(call.startedAt)}
    </button>
  );
  return (
    <Split aside={open && <Inspector key={open.id} call={open} onClose={() => setOpen(null)} />}>
      <Page>
        <p class="faint">
          These calls look like inference but could not be read, so they are in no total. Choose one to see it as sent.
        </p>
        <Paged items={calls} size={100}>
          {(shown) => (
            <Table name="unreadable" columns={[{ label: "Call", text: inspect }, ...unreadableColumns]} items={shown} />
          )}
        </Paged>
      </Page>
    </Split>
  );
}

function Inspector({ call, onClose }: { call: Unreadable; onClose: () => void }) {
  const { host } = usePanel();
  const { value, error } = useLoad(() => host.service.details(call.id), [call.id]);
  return (
    <section class="details pane" aria-label="Unreadable call">
      <div class="tab-strip">
        <IconButton icon="close" label="Close details" onClick={onClose} />
        {clock(call.startedAt)}, {call.host}
      </div>
      <Problem>{error}</Problem>
      {value && <Raw exchange={value.exchange} places={[]} />}
    </section>
  );
}

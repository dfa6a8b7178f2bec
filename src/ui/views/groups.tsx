import type { ComponentChild } from "preact";
import type { Group, Overview } from "../../core/contract/report.ts";
import { groupColumns } from "../../core/present/columns.ts";
import { modelName } from "../../core/present/wording.ts";
import { share } from "../../figures/request.tsx";
import { type DrawnColumn, Table } from "../../figures/table.tsx";
import { Paged } from "../controls/paged.tsx";
import { Page } from "../controls/tabs.tsx";
import { usePanel } from "../state/panel.ts";

const nameOf = ({ model, system, tools }: Group) => `${modelName(model)}, system ${system}, tools ${tools}`;

export function GroupsView({ overview: { groups, totals } }: { overview: Overview }) {
  const { nav } = usePanel();
  const show = (label: string) =>
    nav.showRequests({ label, ids: (now) => now.groups.find((group) => nameOf(group) === label)?.ids });
  const drawn: Record<string, (group: Group, text: string) => ComponentChild> = {
    Model: (group, text) => (
      <button
        type="button"
        class="link"
        title={`Show the requests of ${nameOf(group)}`}
        onClick={() => show(nameOf(group))}
      >
        {text}
      </button>
    ),
    "Hit rate": ({ hitRate }, text) => (
      <>
        {hitRate !== null && (
          <span class="bar meter">
            <i class="read" style={{ width: share(hitRate, 1) }} />
          </span>
        )}
        <span class="rate">{text}</span>
      </>
    ),
  };
  const columns = groupColumns(totals).map(
    (column): DrawnColumn<Group> => ({
      ...column,
      text: (group) => drawn[column.label]?.(group, column.text(group)) ?? column.text(group),
    }),
  );
  return (
    <Page>
      <p class="faint">
        Requests by model, version of the system prompt and version of the tool set. A clock or an id makes no new
        version.
      </p>
      <Paged items={groups} size={100}>
        {(shown) => <Table name="groups" columns={columns} items={shown} />}
      </Paged>
    </Page>
  );
}

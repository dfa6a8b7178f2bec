import { getOrAdd, groupBy } from "../common/lists.ts";
import type { Agent, Group } from "../contract/report.ts";
import type { Judged } from "./rows.ts";
import { totalsOf } from "./totals.ts";

export function groupsOf(session: Judged[]): Group[] {
  const namer = () => {
    const names = new Map<number, string>();
    return (version: number | null) =>
      version === null ? "none" : getOrAdd(names, version, () => `v${names.size + 1}`);
  };
  const [system, tools] = [namer(), namer()];
  const groups = groupBy(
    session,
    ({ turn, row }) => `${system(turn.versions.system)} ${tools(turn.versions.tools)} ${row.model}`,
  );
  return [...groups.values()].map((members) => {
    const [{ turn, row }] = members;
    const rows = members.map((member) => member.row);
    return {
      model: row.model,
      system: system(turn.versions.system),
      tools: tools(turn.versions.tools),
      ...totalsOf(rows),
      ids: rows.map(({ id }) => id),
    };
  });
}

export const agentsOf = (session: Judged[]): Agent[] =>
  Array.from(
    groupBy(session, ({ agent }) => agent),
    ([name, members]) => ({
      name,
      threads: new Set(members.map(({ thread }) => thread)).size,
      ...totalsOf(members.map(({ row }) => row)),
      ids: members.map(({ row }) => row.id),
    }),
  );

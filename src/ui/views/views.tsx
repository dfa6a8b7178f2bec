import { count } from "../../core/common/words.ts";
import type { Overview } from "../../core/contract/report.ts";
import { standsAlone } from "../../core/present/wording.ts";
import { type Tab, Tabs } from "../controls/tabs.tsx";
import { Requests } from "../requests/requests.tsx";
import { Sessions } from "../sessions/sessions.tsx";
import type { View } from "../state/navigation.ts";
import { usePanel } from "../state/panel.ts";
import { NoRequests } from "./empty.tsx";
import { FindingsView } from "./findings.tsx";
import { GroupsView } from "./groups.tsx";
import { LiveSummary } from "./live-summary.tsx";
import { TrendsView } from "./trends.tsx";
import { UnreadableView } from "./unreadable.tsx";

export function Views() {
  const { session, nav } = usePanel();
  const overview = session.overview.value;
  const tab = (name: View, label: string, total = 0): Tab<View> => ({
    name,
    label,
    badge: total ? count(total) : undefined,
  });
  const unreadable = overview?.unreadable.length;
  const tabs = [
    tab("requests", "Requests", session.rows.value.length),
    tab("findings", "Findings", overview?.findings.filter(standsAlone).length),
    tab("groups", "Groups"),
    tab("trends", "Trends"),
    ...(unreadable || nav.view.value === "unreadable" ? [tab("unreadable", "Unreadable", unreadable)] : []),
    tab("sessions", "Sessions", session.stored.value.length),
  ];
  return (
    <Tabs label="Views" tabs={tabs} current={nav.view}>
      {nav.view.value !== "sessions" && <LiveSummary />}
      <Content key={nav.view.value === "sessions" ? "" : session.id.value} overview={overview} />
    </Tabs>
  );
}

function Content({ overview }: { overview: Overview | null }) {
  const { session, nav } = usePanel();
  const view = nav.view.value;
  if (view === "sessions") return <Sessions />;
  if (view === "requests" && (session.rows.value.length || session.pending.value.length)) return <Requests />;
  if (view === "unreadable" && overview) return <UnreadableView calls={overview.unreadable} />;
  if (view === "trends" && overview && (overview.totals.requests || overview.explicitCaches.length))
    return <TrendsView overview={overview} />;
  if (!overview?.totals.requests) return <NoRequests />;
  return view === "groups" ? <GroupsView overview={overview} /> : <FindingsView overview={overview} />;
}

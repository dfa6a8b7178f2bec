import { batch, computed, signal } from "@preact/signals";
import type { Overview } from "../../core/contract/report.ts";
import type { PlanName } from "../../core/contract/views.ts";
import type { ReportFormat } from "../host.ts";
import { matching } from "../requests/filter.ts";
import { type Order, sorted } from "../requests/sort.ts";
import type { Session } from "./session.ts";

export type View = "requests" | "findings" | "groups" | "trends" | "unreadable" | "sessions";
export type DetailsTab = "diff" | "prompt" | "usage" | "raw" | "initiator";
export type DialogName = ReportFormat | "har" | "fixed" | "prices" | "recorder";

/** The requests of one finding or group, looked up anew as the session grows. */
export interface Scope {
  label: string;
  ids: (overview: Overview) => string[] | undefined;
}

/** Where the user is: the view, the rows that it shows, and the one that is open. */
export class Navigation {
  readonly view = signal<View>("requests");
  readonly dialog = signal<DialogName | null>(null);
  readonly filter = signal("");
  readonly scope = signal<Scope | null>(null);
  readonly order = signal<Order | null>(null);
  readonly selectedId = signal<string | null>(null);
  readonly detailsOpen = signal(false);
  readonly plan = signal<PlanName>("steps");
  readonly detailsTab = signal<DetailsTab>("diff");

  readonly narrowed = computed(() => this.filter.value.trim() !== "" || this.scope.value !== null);
  readonly selected = computed(() =>
    this.selectedId.value === null ? undefined : this.session.byId.value.get(this.selectedId.value),
  );
  readonly shown = computed(() => {
    const scope = this.scope.value;
    const overview = scope && this.session.overview.value;
    const ids = overview && new Set(scope.ids(overview));
    const rows = ids ? this.session.rows.value.filter((row) => ids.has(row.id)) : this.session.rows.value;
    return sorted(matching(rows, this.filter.value), this.order.value);
  });

  constructor(private readonly session: Session) {
    session.id.subscribe(() => {
      this.scope.value = null;
      this.selectedId.value = null;
      this.detailsOpen.value = false;
    });
  }

  showAll(): void {
    batch(() => {
      this.filter.value = "";
      this.scope.value = null;
    });
  }

  /** Goes to a set of requests, and opens one of them if `id` is given. */
  showRequests(scope: Scope, id?: string): void {
    batch(() => {
      this.filter.value = "";
      this.scope.value = scope;
      this.view.value = "requests";
      this.selectedId.value = id ?? null;
      this.detailsOpen.value = id !== undefined;
      this.detailsTab.value = "diff";
    });
  }
}

import { batch, computed, signal } from "@preact/signals";
import type { Overview, RequestReport } from "../../core/contract/report.ts";
import { rowsById } from "../../core/present/affected.ts";
import type { CaptureState, Host, SessionInfo, Update } from "../host.ts";
import { messageOf, type Notices } from "./notices.ts";

/** The session on view, which is the live one unless the user opened another. */
export class Session {
  readonly id = signal<string | null>(null);
  readonly rows = signal<RequestReport[]>([]);
  /** Null while the session is opening. */
  readonly overview = signal<Overview | null>(null);
  readonly failure = signal<string | null>(null);
  readonly capture = signal<CaptureState | null>(null);
  readonly stored = signal<SessionInfo[]>([]);
  /** Why the stored sessions could not be read. */
  readonly storeFailure = signal<string | null>(null);

  readonly byId = computed(() => rowsById(this.rows.value));
  readonly live = computed(() => this.id.value === this.capture.value?.sessionId);
  readonly pending = computed(() => {
    const pending = this.live.value ? (this.capture.value?.pending ?? []) : [];
    return pending.filter(({ id }) => !this.byId.value.has(id));
  });
  readonly name = computed(() => this.stored.value.find(({ id }) => id === this.id.value)?.name ?? "New session");
  /** Whether this window has anything to record from. */
  readonly listening = computed(
    () => !!this.capture.value && (this.capture.value.inspecting || this.capture.value.recorder !== "off"),
  );

  private openings = 0;
  private received: RequestReport[] = [];

  constructor(
    private readonly host: Host,
    private readonly notices: Notices,
  ) {
    host.capture.watch((state) => {
      const started = state.sessionId !== this.capture.peek()?.sessionId;
      batch(() => {
        this.capture.value = state;
        if (started) this.open(state.sessionId);
      });
    });
    host.service
      .watchSessions(({ sessions, failure }) => {
        this.stored.value = sessions;
        this.storeFailure.value = failure;
      })
      .catch(notices.fail);
  }

  async open(id: string): Promise<void> {
    const opening = ++this.openings;
    this.received = [];
    batch(() => {
      this.id.value = id;
      this.rows.value = [];
      this.overview.value = null;
      this.failure.value = null;
    });
    try {
      await this.host.service.open(id, (update) => {
        if (opening === this.openings) this.apply(update);
      });
    } catch (error) {
      if (opening === this.openings) this.failure.value = messageOf(error);
    }
  }

  async openLive(): Promise<void> {
    if (this.capture.value && !this.live.value) await this.open(this.capture.value.sessionId);
  }

  private apply(update: Update): void {
    if (update.type === "rows") {
      this.received = this.received.slice(0, update.from).concat(update.rows);
      // Rows that are sent again come in batches; showing the shorter list between them would lose the user's place.
      if (this.received.length >= this.rows.value.length) this.rows.value = this.received;
    } else if (update.type === "overview") {
      batch(() => {
        this.rows.value = this.received;
        this.overview.value = update.overview;
      });
    } else this.notices.fail(update.message);
  }
}

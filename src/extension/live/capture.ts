import { type Entry, EntryReader } from "../../capture/entry.ts";
import { plural } from "../../core/common/words.ts";
import type { Exchange } from "../../core/contract/exchange.ts";
import { listen } from "../../store/events.ts";
import { markSkipped } from "../../store/recorder-calls.ts";
import { coalesce, TimeSlice } from "../../store/time.ts";
import type { Unsaved } from "../../store/writer.ts";
import type { Capture, CaptureState, PendingCall } from "../../ui/host.ts";
import { messageOf } from "../../ui/state/notices.ts";
import { CallBuffer } from "./call-buffer.ts";
import type { CallSink, Slot } from "./calls.ts";
import { LiveSession, type SessionProgress } from "./live-session.ts";
import { RecorderLink } from "./recorder-link.ts";

/** Long enough for a call's row to have arrived when its pending row goes. */
const NOTIFY_EVERY_MS = 50;

/** Calls that are left out together share a notice. */
const NOTICE_EVERY_MS = 500;

/** More would not fit on any screen. */
const MAX_PENDING_SHOWN = 100;

/** The time from one press of Pause, Resume or Clear to the next. */
interface Period {
  from: number;
  session: LiveSession;
  paused: boolean;
  /** Calls that were left out, and that no notice has told of yet. */
  skipped: number;
  lost: number;
}

export interface SavedCapture {
  session: SessionProgress;
  paused: boolean;
}

/** A window's live sessions. A call belongs to the moment it was sent. Nothing reaches the disk before `startStoring`. */
export class LiveCapture implements Capture, CallSink {
  readonly #state: CaptureState;
  readonly #entries = new EntryReader();
  readonly #periods: Period[] = [];
  readonly #pending = new Map<PendingCall, LiveSession>();
  /** By session, since unsaved calls outlast Clear. */
  readonly #unsaved = new Map<string, Unsaved>();
  readonly #recorder = new RecorderLink({
    onExchange: (exchange, attachedAt) => this.#addFromRecorder(exchange, attachedAt),
    onChange: (change) => this.#change(change),
    onError: (error) => this.fail(error),
  });
  readonly #notifySoon = coalesce(() => this.#change({}), NOTIFY_EVERY_MS);
  readonly #addNoticesSoon = coalesce(() => this.#addNotices(), NOTICE_EVERY_MS);
  #onChange?: (state: CaptureState) => void;
  #buffer: CallBuffer | null = new CallBuffer();
  #site = "";
  #recording = true;

  constructor({ inspecting, saved }: { inspecting: boolean; saved?: SavedCapture }) {
    const session = this.#newSession(saved?.session);
    const paused = saved?.paused ?? false;
    this.#periods.push({ from: 0, session, paused, skipped: 0, lost: 0 });
    this.#state = {
      sessionId: session.id,
      inspecting,
      paused,
      otherRequests: 0,
      pending: [],
      unsaved: null,
      failure: null,
      pageReached: true,
      recorder: "off",
      recorderProblem: null,
      storedElsewhere: null,
    };
    listen((event) => event.type === "removed" && this.#forgetSessions(event.sessionIds));
  }

  get saved(): SavedCapture {
    return { session: this.#now.session.progress, paused: this.#now.paused };
  }

  /** Shows in the panel. */
  readonly fail = (error: unknown): void => this.#change({ failure: messageOf(error) });

  /** The inspected page's host names the next session, and has its own recorder. */
  setSite(site: string): void {
    this.#site = site;
    if (!this.#buffer) this.#recorder.resume(site);
  }

  setPageReached(pageReached: boolean): void {
    if (pageReached !== this.#state.pageReached) this.#change({ pageReached });
  }

  async startStoring(): Promise<void> {
    const buffer = this.#buffer;
    if (!buffer) return;
    this.#buffer = null;
    this.#recorder.resume(this.#site);
    const { session } = this.#now;
    if (buffer.dropped > 0) {
      session.addNotice(
        `This session lacks ${plural(buffer.dropped, "early call")}: the memory that holds calls until the LLM tab opens was full.`,
      );
    }
    const slice = new TimeSlice();
    for (const exchange of buffer.exchanges()) {
      session.add(exchange, { name: this.#site });
      if (slice.over) await slice.next();
    }
  }

  reserve({ url, postData }: Entry["request"], startedAt: number): Slot {
    const period = this.#periodAt(startedAt);
    if (period.paused) return { fill: () => this.#leaveOut(period, "skipped"), release() {} };

    const { session } = period;
    const index = session.progress.entries++;
    const pending = { id: String(index), label: modelOf(url, String(postData?.text)) ?? new URL(url).host };
    const release = () => {
      this.#pending.delete(pending);
      this.#notifySoon();
    };
    this.#pending.set(pending, session);
    this.#notifySoon();
    return {
      release,
      fill: (entry) => {
        release();
        for (const exchange of this.#entries.read(entry, index, "browser")) {
          if (this.#buffer) this.#buffer.add(exchange);
          else session.add(exchange, { name: this.#site });
        }
      },
    };
  }

  noteLoss(at: number): void {
    const period = this.#periodAt(at);
    this.#leaveOut(period, period.paused ? "skipped" : "lost");
  }

  countOther(startedAt: number): void {
    if (this.#periodAt(startedAt) !== this.#now || this.#now.paused) return;
    this.#state.otherRequests++;
    this.#notifySoon();
  }

  watch(onChange: (state: CaptureState) => void): void {
    this.#onChange = onChange;
    this.#change({});
  }

  setPaused(paused: boolean): void {
    this.#startPeriod(this.#now.session, paused);
    this.#change({ paused });
  }

  startNew(): void {
    const session = this.#newSession();
    this.#now.session.setRecording(false);
    session.setRecording(this.#recording);
    this.#startPeriod(session, this.#now.paused);
    this.#change({ sessionId: session.id, otherRequests: 0, failure: null, storedElsewhere: null });
  }

  connectRecorder(address: string): Promise<void> {
    return this.#recorder.connect(address, this.#site);
  }

  disconnectRecorder(): void {
    this.#recorder.disconnect();
  }

  get #now(): Period {
    return this.#periods.at(-1) as Period;
  }

  #periodAt(time: number): Period {
    return this.#periods.findLast(({ from }) => from <= time) ?? this.#now;
  }

  #startPeriod(session: LiveSession, paused: boolean): void {
    this.#periods.push({ from: Date.now(), session, paused, skipped: 0, lost: 0 });
    this.#addNoticesSoon();
  }

  #newSession(progress: SessionProgress = { id: crypto.randomUUID(), entries: 0 }): LiveSession {
    return new LiveSession(progress, (unsaved) => this.#noteUnsaved(progress.id, unsaved));
  }

  #forgetSessions(ids: string[]): void {
    for (const { session } of this.#periods) session.deleted ||= ids.includes(session.id);
    if (this.#now.session.deleted) this.startNew();
  }

  /** What a recorder had before it was attached goes to the session that was live then, where the user looks for it. */
  #addFromRecorder(exchange: Exchange, attachedAt: number): void {
    const period = this.#periodAt(exchange.startedAt);
    if (period.paused) {
      this.#leaveOut(period, "skipped");
      markSkipped(exchange.id).catch(this.fail);
      return;
    }
    const { session } = this.#periodAt(Math.max(exchange.startedAt, attachedAt));
    const entry = session.progress.entries++;
    session.add({ ...exchange, id: String(entry), entry }, { name: this.#site, recorderId: exchange.id });
  }

  #leaveOut(period: Period, why: "skipped" | "lost"): void {
    period[why]++;
    this.#addNoticesSoon();
  }

  #addNotices(): void {
    for (const period of this.#periods) {
      const { session, skipped, lost } = period;
      if (lost > 0) {
        session.addNotice(
          `This session lacks ${plural(lost, "call")} of which only the answer was seen. DevTools did not give the request.`,
        );
        period.lost = 0;
      }
      // A pause gets its notice when it is over.
      if (skipped > 0 && period !== this.#now) {
        session.addNotice(`This session lacks ${plural(skipped, "call")} sent while recording was paused.`);
        period.skipped = 0;
      }
    }
  }

  #noteUnsaved(sessionId: string, unsaved: Unsaved | null): void {
    if (unsaved) this.#unsaved.set(sessionId, unsaved);
    else this.#unsaved.delete(sessionId);
    const all = [...this.#unsaved.values()];
    const count = all.reduce((sum, one) => sum + one.count, 0);
    this.#change({ unsaved: all[0] ? { count, reason: all[0].reason, sessionIds: [...this.#unsaved.keys()] } : null });
  }

  #change(change: Partial<CaptureState>): void {
    const state = Object.assign(this.#state, change);
    const { session } = this.#now;
    const recording = !state.paused && (state.inspecting || state.recorder === "connected");
    if (recording !== this.#recording) session.setRecording(recording);
    this.#recording = recording;
    const pending = [...this.#pending].flatMap(([call, owner]) => (owner === session ? call : []));
    this.#onChange?.({ ...state, pending: pending.slice(0, MAX_PENDING_SHOWN) });
  }
}

/** A guess that serves until the call has been read. */
const modelOf = (url: string, body: string): string | undefined =>
  (/\/models\/([\w.-]{1,80})/.exec(url) ?? /"model"\s*:\s*"([\w.:/@-]{1,80})"/.exec(body))?.[1];

import { type Entry, EntryReader } from "../../capture/entry.ts";
import type { Exchange } from "../../core/contract/exchange.ts";
import { coalesce, Pace } from "../../store/pace.ts";
import { SessionWriter, type Unsaved } from "../../store/writer.ts";
import type { Capture, CaptureState } from "../../ui/host.ts";
import { CallBuffer } from "./call-buffer.ts";
import { RecorderLink } from "./recorder-link.ts";

/** A window's live session. Nothing reaches the disk before `startStoring`. */
export class LiveCapture implements Capture {
  /** Names the next session. */
  pageName = "";
  readonly #state: CaptureState;
  readonly #entries = new EntryReader();
  readonly #recorder = new RecorderLink(
    (exchange) => this.#addFromRecorder(exchange),
    (recorder, recorderStopped) => this.#change({ recorder, recorderStopped }),
  );
  readonly #notifySoon = coalesce(() => this.#change({}), 250);
  #onChange?: (state: CaptureState) => void;
  #waiting: CallBuffer | null = new CallBuffer();
  #writer: SessionWriter | null = null;
  /** By session, since unsaved calls outlast Clear. */
  readonly #unsaved = new Map<string, Unsaved>();
  #arrivals = 0;

  constructor({ inspecting }: { inspecting: boolean }) {
    const counts = { otherRequests: 0, dropped: 0, unsaved: null, recorderStopped: false };
    this.#state = { sessionId: crypto.randomUUID(), inspecting, paused: false, recorder: "off", ...counts };
  }

  get paused(): boolean {
    return this.#state.paused;
  }

  /** Takes an entry whose response has been filled in. */
  addEntry(entry: Entry): void {
    const exchanges = this.#entries.read(entry, this.#arrivals);
    if (exchanges.length > 0) this.#arrivals++;
    for (const exchange of exchanges) this.#add(exchange);
  }

  countOther(): void {
    this.#state.otherRequests++;
    this.#notifySoon();
  }

  async startStoring(): Promise<void> {
    const waiting = this.#waiting;
    if (!waiting) return;
    this.#waiting = null;
    this.#change({ dropped: waiting.dropped });
    const pace = new Pace();
    for (const exchange of waiting.exchanges()) {
      this.#add(exchange);
      if (pace.due) await pace.breathe();
    }
  }

  watch(onChange: (state: CaptureState) => void): void {
    this.#onChange = onChange;
    this.#change({});
  }

  setPaused(paused: boolean): void {
    this.#change({ paused });
  }

  startNew(): void {
    this.#writer?.close();
    this.#writer = null;
    this.#arrivals = 0;
    this.#change({ sessionId: crypto.randomUUID(), otherRequests: 0, dropped: 0 });
  }

  connectRecorder(address: string): Promise<void> {
    return this.#recorder.connect(address);
  }

  disconnectRecorder(): void {
    this.#recorder.disconnect();
  }

  #addFromRecorder(exchange: Exchange): void {
    if (this.paused) return;
    const entry = this.#arrivals++;
    this.#add({ ...exchange, id: String(entry), entry });
  }

  #add(exchange: Exchange): void {
    if (this.#waiting) {
      this.#waiting.add(exchange);
      return;
    }
    this.#writer ??= this.#startWriter(exchange);
    this.#writer.append(exchange);
  }

  #startWriter({ url, startedAt }: Exchange): SessionWriter {
    const head = { id: this.#state.sessionId, name: this.pageName || new URL(url).host, startedAt };
    return new SessionWriter(head, (unsaved) => this.#noteUnsaved(head.id, unsaved));
  }

  #noteUnsaved(sessionId: string, unsaved: Unsaved | null): void {
    if (unsaved) this.#unsaved.set(sessionId, unsaved);
    else this.#unsaved.delete(sessionId);
    const all = [...this.#unsaved.values()];
    const count = all.reduce((sum, one) => sum + one.count, 0);
    this.#change({ unsaved: all[0] ? { count, reason: all[0].reason, sessionIds: [...this.#unsaved.keys()] } : null });
  }

  #change(change: Partial<CaptureState>): void {
    Object.assign(this.#state, change);
    this.#onChange?.({ ...this.#state });
  }
}

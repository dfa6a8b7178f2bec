import type { Exchange } from "../../core/contract/exchange.ts";
import type { SessionHead } from "../../store/database.ts";
import { SessionWriter, type Unsaved } from "../../store/writer.ts";

/** What a reloaded page needs in order to go on with a session. */
export interface SessionProgress {
  id: string;
  head?: SessionHead;
  entries: number;
}

/** A session of this window. It can take a call at any time, since a slow one may end long after Clear. */
export class LiveSession {
  readonly progress: SessionProgress;
  deleted = false;
  readonly #onUnsaved: (unsaved: Unsaved | null) => void;
  /** A session begins with its first call, so notices wait for one. */
  readonly #notices: string[] = [];
  #writer?: SessionWriter;
  #recording = true;

  constructor(progress: SessionProgress, onUnsaved: (unsaved: Unsaved | null) => void) {
    this.progress = progress;
    this.#onUnsaved = onUnsaved;
  }

  get id(): string {
    return this.progress.id;
  }

  add(exchange: Exchange, { name, recorderId }: { name: string; recorderId?: string }): void {
    const { url, startedAt } = exchange;
    this.progress.head ??= { id: this.id, name: name || new URL(url).host, startedAt };
    this.#write((writer) => writer.append(exchange, recorderId));
  }

  addNotice(text: string): void {
    this.#notices.push(text);
    this.#write(() => {});
  }

  /** A session cannot be deleted while it is being recorded. */
  setRecording(recording: boolean): void {
    this.#recording = recording;
    if (!recording) this.#writer?.close();
    else this.#write(() => {});
  }

  #write(job: (writer: SessionWriter) => void): void {
    const { head } = this.progress;
    if (!head || this.deleted) return;
    if (!this.#writer?.reopen()) this.#writer = new SessionWriter(head, this.#onUnsaved);
    job(this.#writer);
    for (const notice of this.#notices.splice(0)) this.#writer.addNotice(notice);
    if (!this.#recording) this.#writer.close();
  }
}

import { NEWER_FORMAT } from "../store/database.ts";
import { listen } from "../store/events.ts";
import { recordingIds } from "../store/locks.ts";
import type { Update } from "../ui/host.ts";
import { AnalysedSession } from "./session.ts";

/** The open session, and those opened earlier that are still being recorded, so that their tallies stay level. */
export class OpenSessions {
  readonly #sessions = new Map<string, AnalysedSession>();
  #open: AnalysedSession | undefined;

  constructor() {
    listen((event) => {
      if (event.type === "prices") for (const session of this.#sessions.values()) void session.reprice();
      if (event.type === "superseded") this.#open?.fail(NEWER_FORMAT);
    });
  }

  get current(): AnalysedSession {
    if (!this.#open) throw new Error("No session is open.");
    return this.#open;
  }

  has(id: string): boolean {
    return this.#sessions.has(id);
  }

  async open(id: string, onUpdate: (update: Update) => void): Promise<void> {
    this.#open?.hide();
    this.#open = this.#sessions.get(id) ?? new AnalysedSession(id);
    this.#sessions.set(id, this.#open);
    await Promise.all([this.#open.show(onUpdate), this.#closeFinished()]);
  }

  /** Runs a job on any session, once all of it has been read and its totals are stored. */
  async use<T>(id: string, job: (session: AnalysedSession) => T | Promise<T>): Promise<T> {
    const kept = this.#sessions.get(id);
    const session = kept ?? new AnalysedSession(id);
    try {
      await session.catchUp();
      return await job(session);
    } finally {
      if (!kept) session.close();
    }
  }

  async #closeFinished(): Promise<void> {
    const recording = await recordingIds();
    for (const [id, session] of this.#sessions) {
      if (session === this.#open || recording.has(id)) continue;
      session.close();
      this.#sessions.delete(id);
    }
  }
}

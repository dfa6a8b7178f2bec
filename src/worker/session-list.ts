import type { SessionHead } from "../store/database.ts";
import { listen } from "../store/events.ts";
import { recordingIds } from "../store/locks.ts";
import { coalesce } from "../store/pace.ts";
import { listSessions } from "../store/sessions.ts";
import type { SessionInfo } from "../ui/host.ts";
import type { OpenSessions } from "./open-sessions.ts";

/** Reports the list of sessions now and after every change, and brings stale totals up to date. */
export async function watchSessions(opened: OpenSessions, onChange: (sessions: SessionInfo[]) => void): Promise<void> {
  // A session of which nothing could be stored must still be found, so that it can be saved to a file.
  const unsaved = new Map<string, SessionHead>();

  async function report(): Promise<void> {
    const [stored, recording] = await Promise.all([listSessions().catch(() => []), recordingIds()]);
    for (const id of unsaved.keys()) if (!recording.has(id) || stored.some((one) => one.id === id)) unsaved.delete(id);
    const inMemory = [...unsaved.values()].map((head) => ({ ...head, storedBytes: 0, totals: null }));
    onChange([...stored, ...inMemory].sort((a, b) => b.startedAt - a.startedAt));
  }

  const tally = tallier(opened);
  const reportSoon = coalesce(report, 100);
  const tallySoon = coalesce(tally, 1000);
  listen((event) => {
    if (event.type === "batch" && !event.stored) unsaved.set(event.session.id, event.session);
    reportSoon();
    tallySoon();
  });
  tallySoon();
  await report();
}

/** Totals go stale when prices change, or when a window closes before it has tallied its last calls. */
function tallier(opened: OpenSessions): () => Promise<void> {
  // A session that cannot be tallied, being damaged or on a full disk, is not tried over and over.
  const tried = new Set<string>();
  listen((event) => event.type === "prices" && tried.clear());
  return () =>
    navigator.locks.request("tally", { ifAvailable: true }, async (lock) => {
      if (!lock) return;
      const recording = await recordingIds();
      for (const { id, batches, tallied } of await listSessions().catch(() => [])) {
        if (tallied >= batches || recording.has(id) || opened.has(id) || tried.has(id)) continue;
        tried.add(id);
        await opened.overviewOf(id);
      }
    });
}

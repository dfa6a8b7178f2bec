import type { SessionHead } from "../store/database.ts";
import { listen } from "../store/events.ts";
import { recordingIds } from "../store/locks.ts";
import { listSessions } from "../store/sessions.ts";
import { coalesce } from "../store/time.ts";
import type { SessionList } from "../ui/host.ts";
import type { OpenSessions } from "./open-sessions.ts";

/** Reports the list of sessions now and after every change, and brings stale totals up to date. */
export async function watchSessions(opened: OpenSessions, onChange: (list: SessionList) => void): Promise<void> {
  // A session of which nothing could be stored must still be found, so that it can be saved to a file.
  const unsaved = new Map<string, SessionHead>();
  // A session whose totals cannot be stored, being damaged or on a full disk, is not tried over and over.
  const tried = new Set<string>();

  async function report(): Promise<void> {
    const [{ stored, failure }, recording] = await Promise.all([readStored(), recordingIds()]);
    for (const id of unsaved.keys()) if (!recording.has(id) || stored.some((one) => one.id === id)) unsaved.delete(id);
    const inMemory = [...unsaved.values()].map((head) => ({ ...head, storedBytes: 0, totals: null }));
    onChange({ sessions: [...stored, ...inMemory].sort((a, b) => b.startedAt - a.startedAt), failure });
    if (!failure) updateTotalsSoon();
  }

  /** Totals go stale when prices change, or when a window closes before it has summed its last calls. */
  const updateTotals = () =>
    navigator.locks.request("tally", { ifAvailable: true }, async (lock) => {
      if (!lock) return;
      const recording = await recordingIds();
      for (const { id, batches, tallied } of await listSessions()) {
        if (tallied >= batches || recording.has(id) || opened.has(id) || tried.has(`${id} ${batches}`)) continue;
        tried.add(`${id} ${batches}`);
        await opened.use(id, () => {});
      }
    });

  const reportSoon = coalesce(report, 100);
  const updateTotalsSoon = coalesce(updateTotals, 500);
  listen((event) => {
    if (event.type === "batch" && !event.stored) unsaved.set(event.session.id, event.session);
    if (event.type === "prices") tried.clear();
    reportSoon();
  });
  await report();
}

const readStored = () =>
  listSessions().then(
    (stored) => ({ stored, failure: null }),
    (error: Error) => ({ stored: [], failure: error.message }),
  );

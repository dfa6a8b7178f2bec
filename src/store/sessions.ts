import type { Totals } from "../core/contract/report.ts";
import type { Batch } from "./batch.ts";
import { type SessionHead, type StoredSession, withDatabase } from "./database.ts";
import { announce } from "./events.ts";
import { recordingIds } from "./locks.ts";

const batchesOf = (sessionId: string, from = 0) => IDBKeyRange.bound([sessionId, from], [sessionId, Infinity]);

export function listSessions(): Promise<StoredSession[]> {
  return withDatabase((database) => database.getAll("sessions"));
}

export function readBatches(sessionId: string, from: number): Promise<Batch[]> {
  return withDatabase((database) => database.getAll("batches", batchesOf(sessionId, from)));
}

/** Where a session ends, for a writer that goes on with it. */
export function readLastBatches(sessionId: string): Promise<{ count: number; lastWithCalls?: Batch }> {
  return withDatabase(async (database) => {
    let count = 0;
    for await (const { value } of database.transaction("batches").store.iterate(batchesOf(sessionId), "prev")) {
      count ||= value.index + 1;
      if (value.calls > 0) return { count, lastWithCalls: value };
    }
    return { count };
  });
}

/** Stores all of the batches or none. The first batch creates the session, so none is ever empty. */
export async function appendBatches(head: SessionHead, batches: Batch[]): Promise<void> {
  await withDatabase(async (database) => {
    const transaction = database.transaction(["sessions", "batches", "recorderCalls"], "readwrite");
    const sessions = transaction.objectStore("sessions");
    const write = async () => {
      const session = (await sessions.get(head.id)) ?? {
        ...head,
        batches: 0,
        storedBytes: 0,
        totals: null,
        tallied: 0,
      };
      if (batches[0]?.index !== session.batches) throw new Error("the start of this session was cleared from it.");
      session.batches += batches.length;
      for (const { data } of batches) session.storedBytes += data.byteLength;
      await Promise.all([
        sessions.put(session),
        ...batches.map((batch) => transaction.objectStore("batches").add(batch)),
        ...batches
          .flatMap(({ recorderIds = [] }) => recorderIds)
          .map((id) => transaction.objectStore("recorderCalls").put(head.id, id)),
      ]);
    };
    await Promise.all([transaction.done, write()]);
  });
  announce({ type: "listed" });
}

export function renameSession(id: string, name: string): Promise<void> {
  return amend(id, (session) => ({ ...session, name }));
}

/** Keeps the totals of a session's first `tallied` batches, unless another window has got further. */
export function saveTotals(id: string, totals: Totals, tallied: number): Promise<void> {
  return amend(id, (session) => (tallied < session.tallied ? session : { ...session, totals, tallied }));
}

async function amend(id: string, change: (session: StoredSession) => StoredSession): Promise<void> {
  await withDatabase(async (database) => {
    const { store, done } = database.transaction("sessions", "readwrite");
    await Promise.all([done, store.get(id).then((session) => session && store.put(change(session)))]);
  });
  announce({ type: "listed" });
}

/** Returns the ids that it left alone because a window is recording into them. */
export async function removeSessions(ids: string[]): Promise<string[]> {
  const recording = await recordingIds();
  const sessionIds = ids.filter((id) => !recording.has(id));
  await withDatabase(async (database) => {
    const transaction = database.transaction(["sessions", "batches"], "readwrite");
    const deletions = sessionIds.flatMap((id) => [
      transaction.objectStore("sessions").delete(id),
      transaction.objectStore("batches").delete(batchesOf(id)),
    ]);
    await Promise.all([transaction.done, ...deletions]);
  });
  announce({ type: "removed", sessionIds });
  return ids.filter((id) => recording.has(id));
}

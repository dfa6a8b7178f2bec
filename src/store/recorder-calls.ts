import { withDatabase } from "./database.ts";

// A recorder replays its run on every connection. These marks say which of its calls any window has dealt with.

/** Undefined for a call that is new. One that was sent during a pause has no session, and was not deleted. */
export function findRecorderCall(id: string): Promise<{ sessionId?: string; deleted: boolean } | undefined> {
  return withDatabase(async (database) => {
    const sessionId = await database.get("recorderCalls", id);
    if (sessionId === undefined) return;
    if (sessionId === null) return { deleted: false };
    return (await database.getKey("sessions", sessionId)) ? { sessionId, deleted: false } : { deleted: true };
  });
}

export async function markSkipped(id: string): Promise<void> {
  await withDatabase(async (database) => {
    const { store, done } = database.transaction("recorderCalls", "readwrite");
    await Promise.all([done, store.getKey(id).then((known) => known ?? store.put(null, id))]);
  });
}

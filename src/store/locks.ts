const PREFIX = "session:";

/** Marks a session as being recorded until `done` settles or this window closes. Resolves once it is marked. */
export function holdSession(id: string, done: Promise<void>): Promise<void> {
  return new Promise((held, refused) => {
    navigator.locks
      .request(PREFIX + id, () => {
        held();
        return done;
      })
      .catch(refused);
  });
}

/** The sessions that any window is recording into. */
export async function recordingIds(): Promise<Set<string>> {
  const { held = [] } = await navigator.locks.query();
  return new Set(held.flatMap(({ name }) => (name?.startsWith(PREFIX) ? [name.slice(PREFIX.length)] : [])));
}

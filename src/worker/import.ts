import { readCapture } from "../capture/file.ts";
import { importSession } from "../store/import.ts";
import { TimeSlice } from "../store/time.ts";
import type { SessionService } from "../ui/host.ts";

/** Enough to show what is wrong with a file of which nothing could be read. */
const NOTICES_IN_ERROR = 3;

export async function importFile(
  file: File,
  onProgress: (share: number) => void,
  signal: AbortSignal,
): ReturnType<SessionService["importFile"]> {
  const notices: string[] = [];
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const slice = new TimeSlice();
    let bytes = 0;
    for await (const chunk of file.stream()) {
      yield chunk;
      bytes += chunk.length;
      if (slice.over) {
        onProgress(bytes / file.size);
        await slice.next();
      }
      signal.throwIfAborted();
    }
  }

  try {
    const sessionId = await importSession(
      file.name,
      readCapture(chunks(), (notice) => notices.push(notice)),
      notices,
    );
    if (!sessionId)
      throw new Error(["It holds no call to an LLM API.", ...notices.slice(0, NOTICES_IN_ERROR)].join(" "));
    return sessionId;
  } catch (error) {
    if (signal.aborted) return null;
    throw error;
  }
}

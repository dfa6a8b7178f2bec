import { readCapture } from "../capture/file.ts";
import { importSession } from "../store/import.ts";
import { Pace } from "../store/pace.ts";
import type { SessionService } from "../ui/host.ts";

export async function importFile(
  file: File,
  onProgress: (share: number) => void,
  signal: AbortSignal,
): ReturnType<SessionService["importFile"]> {
  const notices: string[] = [];
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const pace = new Pace();
    let bytes = 0;
    for await (const chunk of file.stream()) {
      yield chunk;
      bytes += chunk.length;
      if (pace.due) {
        onProgress(bytes / file.size);
        await pace.breathe();
      }
      signal.throwIfAborted();
    }
  }

  try {
    const sessionId = await importSession(
      file.name,
      readCapture(chunks(), (notice) => notices.push(notice)),
    );
    if (!sessionId) throw new Error(["It holds no call to an LLM API.", ...notices].join(" "));
    return { sessionId, notices };
  } catch (error) {
    if (signal.aborted) return null;
    throw error;
  }
}

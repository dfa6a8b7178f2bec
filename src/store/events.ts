import type { Batch } from "./batch.ts";
import type { SessionHead } from "./database.ts";

/** What the windows and workers that share the database tell one another. */
export type StoreEvent =
  /** The batch was stored or, failing that, is held by its writer. */
  | { type: "batch"; session: SessionHead; batch: Batch; stored: boolean }
  /** Asks the session's writer for the batches that only it holds. */
  | { type: "reading"; sessionId: string }
  | { type: "removed"; sessionIds: string[] }
  | { type: "listed" | "prices" | "superseded" };

const CHANNEL = "coldbyte";

// A channel does not hear itself, so each listener has its own.
const sender = new BroadcastChannel(CHANNEL);

export function announce(event: StoreEvent): void {
  sender.postMessage(event);
}

/** Returns the function that stops listening. */
export function listen(onEvent: (event: StoreEvent) => void): () => void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = ({ data }: MessageEvent<StoreEvent>) => onEvent(data);
  return () => channel.close();
}

import { MessageChannel, Worker } from "node:worker_threads";
import { type Endpoint, wrap } from "comlink";
import { builtPath } from "../built.ts";
import type { Call } from "./call.ts";
import type { Outcome, RecorderEvent, RecordingWorker, Session } from "./worker.ts";

export interface WorkerThread {
  store(call: Call): Promise<string | undefined>;
  finish(): Promise<Outcome>;
}

/** Runs ./worker.ts on a thread of its own. Should that thread die, every call to it rejects. */
export async function startWorkerThread(
  session: Session,
  onEvent: (event: RecorderEvent) => void,
): Promise<WorkerThread> {
  const { port1, port2 } = new MessageChannel();
  const worker = new Worker(builtPath("node", "recorder-worker.js"), { workerData: port2, transferList: [port2] });
  port1.on("message", ({ event }: { event?: RecorderEvent }) => event && onEvent(event));

  const waiting = new Set<(error: Error) => void>();
  let death: Error | undefined;
  worker.on("error", (error) => {
    death = error;
    for (const reject of waiting) reject(error);
  });
  const whileAlive = <T>(work: () => Promise<T>) =>
    new Promise<T>((resolve, reject) => {
      if (death) return reject(death);
      waiting.add(reject);
      work()
        .then(resolve, reject)
        .finally(() => waiting.delete(reject));
    });

  const recording = wrap<RecordingWorker>(port1 as unknown as Endpoint);
  await whileAlive(() => recording.start(session)).catch(async (error) => {
    await worker.terminate();
    throw error;
  });
  return {
    store: (call) => whileAlive(() => recording.store(call)),
    finish: () => whileAlive(() => recording.finish()).finally(() => worker.terminate()),
  };
}

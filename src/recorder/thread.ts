import { MessageChannel, Worker } from "node:worker_threads";
import { type Endpoint, type Remote, wrap } from "comlink";
import { builtPath } from "../built.ts";
import type { Jobs } from "./worker.ts";

/** One of the jobs of ./worker.ts, on a thread of its own. Should that thread die, every call to it rejects. */
export class Thread<Job extends keyof Jobs> {
  private readonly worker: Worker;
  private readonly remote: Remote<Jobs[Job]>;
  private readonly waiting = new Set<(error: Error) => void>();
  private death: Error | undefined;

  constructor(job: Job) {
    const { port1, port2: port } = new MessageChannel();
    this.remote = wrap(port1 as unknown as Endpoint);
    this.worker = new Worker(builtPath("node", "recorder-worker.js"), {
      workerData: { job, port },
      transferList: [port],
    });
    this.worker.on("error", (error) => {
      this.death = error;
      for (const reject of this.waiting) reject(error);
    });
  }

  run<T>(work: (job: Remote<Jobs[Job]>) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.death) return reject(this.death);
      this.waiting.add(reject);
      work(this.remote)
        .then(resolve, reject)
        .finally(() => this.waiting.delete(reject));
    });
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }
}

// The entry of the recorder's other threads. Each loads only the code of its own job.
import { workerData } from "node:worker_threads";
import { expose } from "comlink";

const JOBS = {
  writer: async () => new (await import("./writer/writer.ts")).Writer(),
  analyst: async () => new (await import("./analyst.ts")).Analyst(),
};

export type Jobs = { [Job in keyof typeof JOBS]: Awaited<ReturnType<(typeof JOBS)[Job]>> };

JOBS[workerData.job as keyof Jobs]().then((job) => expose(job, workerData.port));

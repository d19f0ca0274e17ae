import type { Piscina } from "piscina";
import { formatDisplayText } from "../../app/display/display-text.ts";
import { redactError, type ScopedLogger } from "../support/logger.ts";

export interface WorkerPoolOptions {
  /** A module whose default export handles one job. */
  workerFile: string;
  maxThreads: number;
  /** More than one suits asynchronous jobs. */
  maxJobsPerThread?: number;
  idleTimeoutMs: number;
  logger: ScopedLogger;
}

/** Returns a function that runs a job in a worker thread. The first job loads Piscina. */
export function createWorkerPool<Job, Result>({
  workerFile,
  maxThreads,
  maxJobsPerThread = 1,
  idleTimeoutMs,
  logger,
}: WorkerPoolOptions): (job: Job, signal?: AbortSignal) => Promise<Result> {
  let currentPool: Piscina<Job, Result> | undefined;

  /** With `minThreads: 0` Piscina does not replace a dead thread, so its queued jobs must be rejected. */
  function destroyIfEmpty(pool: Piscina<Job, Result>): void {
    if (currentPool !== pool || pool.threads.length > 0) return;
    currentPool = undefined;
    void pool.destroy();
  }

  function startPool(Pool: typeof Piscina): Piscina<Job, Result> {
    const pool = new Pool<Job, Result>({
      filename: workerFile,
      minThreads: 0,
      maxThreads,
      concurrentTasksPerWorker: maxJobsPerThread,
      idleTimeout: idleTimeoutMs,
      atomics: "disabled",
      recordTiming: false,
    });
    // Emitted when a thread fails without a job, as during its start-up.
    pool.on("error", (error) => {
      logger.error(formatDisplayText`Worker thread failed: ${redactError(error)}`);
    });
    // Deferred until Piscina has removed the thread and rejected its job.
    pool.on("workerDestroy", () => setImmediate(() => destroyIfEmpty(pool)));
    return pool;
  }

  return async (job, signal) => {
    const library = await import("piscina");
    currentPool ??= startPool(library.Piscina);
    return currentPool.run(job, { signal });
  };
}

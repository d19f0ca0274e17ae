import { findProgramSpec } from "../../app/programs/registry.ts";
import type { Job, JobResults } from "./jobs.ts";
import type { ScopedLogger } from "../support/logger.ts";
import { createWorkerPool } from "./worker-pool.ts";

export interface JobOptions {
  /** The size of the request's text. */
  bytes: number;
  /** A caller is waiting for the result, which may be a decision or a first paint. */
  isUrgent?: boolean;
  /** Aborting it ends the worker thread. */
  signal?: AbortSignal;
}

/** Executes a job off the main thread. */
export type JobRunner = <Kind extends Job>(
  job: Kind,
  options: JobOptions,
) => Promise<JobResults[Kind["type"]]>;

const MAX_QUICK_BYTES = 32 * 1024;
const MAX_MEDIUM_BYTES = 256 * 1024;
const RARE_JOB_IDLE_TIMEOUT_MS = 10_000;
/** Most requests read the disk, so these threads outlast the pauses of a working agent. */
const COMMON_JOB_IDLE_TIMEOUT_MS = 45_000;

/** Runs jobs in three pools of worker threads, so that a quick one is never queued behind a slow kind. */
export function createJobRunner(workerFile: string, logger: ScopedLogger): JobRunner {
  const createPool = (
    maxThreads: number,
    idleTimeoutMs: number,
  ): ((job: Job, signal?: AbortSignal) => Promise<never>) =>
    createWorkerPool({ workerFile, maxThreads, idleTimeoutMs, logger });
  const runQuickJob = createPool(3, COMMON_JOB_IDLE_TIMEOUT_MS);
  const runSlowJob = createPool(2, COMMON_JOB_IDLE_TIMEOUT_MS);
  const runLargeJob = createPool(1, RARE_JOB_IDLE_TIMEOUT_MS);
  let quickJobCount = 0;
  return async (job, { bytes, isUrgent, signal }) => {
    if (bytes > MAX_MEDIUM_BYTES) return runLargeJob(job, signal);
    // Background work may use the quick pool while that is idle, since its thread is the one that is already started.
    if (bytes > MAX_QUICK_BYTES || (!isUrgent && quickJobCount > 0) || mayTraverse(job))
      return runSlowJob(job, signal);
    quickJobCount++;
    return runQuickJob(job, signal).finally(() => quickJobCount--);
  };
}

/** Estimates, without parsing, whether proving that a command only reads needs a walk of a directory tree or of git's history. */
function mayTraverse(job: Job): boolean {
  if (!("request" in job) || !job.matching?.allows || job.request.subject.kind !== "shell") return false;
  const words = new Set(
    Buffer.from(job.request.subject.text)
      .toString()
      .split(/[\s;&|]+/),
  );
  return [...words].some((word) => {
    const { readOnly, subcommands = [] } = findProgramSpec(word) ?? {};
    const printers = subcommands.filter((subcommand) => subcommand.readOnly?.printsContents);
    return readOnly?.traversal ?? printers.some(({ names }) => names.some((name) => words.has(name)));
  });
}

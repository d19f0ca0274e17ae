import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorkerPool } from "../../../main/core/worker-pool.ts";
import { createMemoryLogger, createTemporaryDirectory } from "./fixture.ts";

test.each([
  ["during a job", 'module.exports = (job) => (job === "exit" ? process.exit(1) : job);'],
  ["at start-up", "process.exit(1);"],
])(
  "a thread that exits %s leaves no job pending, and the pool recovers",
  { timeout: 8000 },
  async (_name, source) => {
    const workerFile = join(createTemporaryDirectory(), "worker.cjs");
    writeFileSync(workerFile, source);
    const logger = createMemoryLogger().logger.createScope("analysis");
    const runJob = createWorkerPool({ workerFile, maxThreads: 1, idleTimeoutMs: 50, logger });
    const results = await Promise.allSettled([runJob("exit"), runJob("queued")]);
    expect(results[0].status).toBe("rejected");
    writeFileSync(workerFile, "module.exports = (job) => job;");
    expect(await runJob("next")).toBe("next");
  },
);

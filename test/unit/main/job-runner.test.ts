import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createJobRunner } from "../../../main/core/job-runner.ts";
import { createMemoryLogger, createTemporaryDirectory } from "./fixture.ts";

/** A job with a `gate` blocks its thread until the gate is opened. */
const WORKER_SOURCE = "module.exports = ({ gate }) => (gate ? Atomics.wait(gate, 0, 0) : 'finished');";
const SLOW_JOB_COUNT = 8;

const createJob = (text: string) => ({
  type: "assess",
  request: { subject: { kind: "shell", text } },
  matching: { allows: true },
});

test.each([
  ["large requests", "ls", { bytes: 2 ** 20, isUrgent: true }],
  ["medium requests", "ls", { bytes: 100_000, isUrgent: true }],
  ["the disk reads of queued cards", "ls", { bytes: 10 }],
  ["recursive searches", "cd src && rg price", { bytes: 10, isUrgent: true }],
  ["reads of git's history", "git log -p", { bytes: 10, isUrgent: true }],
])("a quick job does not wait behind %s", { timeout: 30_000 }, async (_name, text, options) => {
  const workerFile = join(createTemporaryDirectory(), "worker.cjs");
  writeFileSync(workerFile, WORKER_SOURCE);
  const runJob = createJobRunner(workerFile, createMemoryLogger().logger.createScope("analysis"));
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const slowJobs = Array.from({ length: SLOW_JOB_COUNT }, () =>
    runJob({ ...createJob(text), gate }, options),
  );
  onTestFinished(async () => {
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
    await Promise.all(slowJobs);
  });
  expect(await runJob(createJob("npm test"), { bytes: 10, isUrgent: true })).toBe("finished");
});

// Times one save of a directory into a new store, and prints the result. It needs Electron's Node, for node:sqlite.
import executeSnapshotJob from "../../main/snapshots/jobs.ts";
import { createSnapshotRunner } from "../../main/snapshots/runner.ts";

const [root, dataDirectory] = process.argv.slice(2);
const vault = {
  sealSecret: async (value) => ({ storage: "file", value }),
  unsealSecret: async ({ value }) => value,
};
const runJob = createSnapshotRunner(dataDirectory, vault, executeSnapshotJob);
const limits = { maxStoreBytes: 2 ** 31, retentionMs: 3_600_000 };
const job = {
  root,
  limits,
  sessionKey: "",
  excludedPaths: [],
  priorityPaths: [],
  removedRefs: [],
  deadline: Infinity,
};
const startedAt = performance.now();

const { fileCount, skipReason } = await runJob("saveTargets", { ...job, paths: [root] });
const durationMs = performance.now() - startedAt;
const peakMegabytes = process.resourceUsage().maxRSS / 1024;
console.log(JSON.stringify({ fileCount, skipReason, durationMs, peakMegabytes }));

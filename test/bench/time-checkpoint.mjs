// Times checkpoints of an unchanged project, interleaved with `git status`. It needs Electron's Node, for node:sqlite.
import { execFileSync } from "node:child_process";
import executeSnapshotJob from "../../main/snapshots/jobs.ts";
import { createSnapshotRunner } from "../../main/snapshots/runner.ts";
import { fileVault } from "../snapshot-runner.mjs";

const [root, dataDirectory] = process.argv.slice(2);
const runJob = createSnapshotRunner(dataDirectory, fileVault, executeSnapshotJob);
const limits = { maxStoreBytes: 2 ** 31, retentionMs: 3_600_000 };
const samples = { checkpoint: [], git: [], summaries: [] };
for (let round = 0; round < 16; round++) {
  const previousId = samples.summaries.at(-1)?.id;
  const job = { root, limits, previousId, sessionKey: "", withheldPaths: [], deadline: Date.now() + 120_000 };
  const startedAt = performance.now();
  samples.summaries.push(await runJob("saveCheckpoint", job));
  const savedAt = performance.now();
  execFileSync("git", ["status", "--ignored"], { cwd: root });
  samples.checkpoint.push(savedAt - startedAt);
  samples.git.push(performance.now() - savedAt);
}
console.log(JSON.stringify(samples));

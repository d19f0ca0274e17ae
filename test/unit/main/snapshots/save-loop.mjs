// Saves until it is killed, and prints the id of each protected snapshot. Each round evicts and compacts a pack.
import { randomBytes, randomUUID } from "node:crypto";
import { writeFileSync, writeSync } from "node:fs";
import executeSnapshotJob from "../../../../main/snapshots/jobs.ts";
import { createSnapshotRunner } from "../../../../main/snapshots/runner.ts";

const [dataDirectory, root] = process.argv.slice(2);
const vault = {
  sealSecret: async (value) => ({ storage: "file", value }),
  unsealSecret: async ({ value }) => value,
};
const runJob = createSnapshotRunner(dataDirectory, vault, executeSnapshotJob);
const limits = { maxStoreBytes: 8e6, retentionMs: 3_600_000 };
const job = {
  root,
  limits,
  sessionKey: "",
  excludedPaths: [],
  priorityPaths: [],
  removedRefs: [],
  deadline: Infinity,
};
for (;;) {
  writeFileSync(`${root}/shared`, randomUUID().repeat(20));
  writeFileSync(`${root}/large`, randomBytes(700_000));
  await runJob("saveTargets", { ...job, paths: [root] });
  const { id } = await runJob("saveTargets", { ...job, paths: [`${root}/shared`], isProtected: true });
  writeSync(1, `${id}\n`);
}

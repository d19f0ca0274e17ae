// For scripts that run the store in a process of their own. They need Electron's Node, for node:sqlite.
import executeSnapshotJob from "../main/snapshots/jobs.ts";
import { createSnapshotRunner } from "../main/snapshots/runner.ts";

/** The vault of a system without a keyring. */
export const fileVault = {
  sealSecret: async (value) => ({ storage: "file", value }),
  unsealSecret: async ({ value }) => value,
};

/** Returns a function that saves `paths` below `root` into the store in `dataDirectory`. */
export function createTargetSaver(dataDirectory, root, maxStoreBytes) {
  const runJob = createSnapshotRunner(dataDirectory, fileVault, executeSnapshotJob);
  const limits = { maxStoreBytes, retentionMs: 3_600_000 };
  const job = {
    root,
    limits,
    sessionKey: "",
    excludedPaths: [],
    priorityPaths: [],
    removedRefs: [],
    deadline: Infinity,
  };
  return (paths, isProtected = false) => runJob("saveTargets", { ...job, paths, isProtected });
}

import { join } from "node:path";
import { onTestFinished } from "vitest";
import executeSnapshotJob, { closeStore, getStoreState } from "../../../main/snapshots/jobs.ts";
import { readSealedKeys } from "../../../main/snapshots/key-file.ts";
import type { SaveOptions, TargetsJob } from "../../../main/snapshots/model.ts";
import { createSnapshotRunner } from "../../../main/snapshots/runner.ts";
import { SnapshotStore } from "../../../main/snapshots/store.ts";
import { fileVault } from "../../snapshot-runner.mjs";

export const LIMITS = { maxStoreBytes: 2 ** 31, retentionMs: 7 * 24 * 60 * 60 * 1000 };

export { fileVault };

/** The real runner, with its jobs executed on the current thread. */
export function openSnapshotRunner(dataDirectory: string, vault = fileVault) {
  onTestFinished(() => closeStore(join(dataDirectory, "snapshots")));
  return createSnapshotRunner(dataDirectory, vault, async (message) =>
    structuredClone(await executeSnapshotJob(structuredClone(message))),
  );
}

/** Returns what a job is given. A job that needs the key must have run, with `fileVault`. */
export function getSnapshotStore(dataDirectory: string) {
  const directory = join(dataDirectory, "snapshots");
  return new SnapshotStore(
    getStoreState(directory),
    readSealedKeys(directory).map(({ value }) => value),
  );
}

export function createSaveOptions(root: string): SaveOptions {
  return { root, sessionKey: "session", limits: LIMITS, deadline: Date.now() + 60_000 };
}

export function createTargetsJob(
  root: string,
  paths: string[],
  overrides: Partial<TargetsJob> = {},
): TargetsJob {
  return {
    ...createSaveOptions(root),
    paths,
    excludedPaths: [],
    priorityPaths: [],
    distrustsGit: false,
    isProtected: false,
    removedRefs: [],
    ...overrides,
  };
}

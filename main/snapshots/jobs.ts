import { rmSync } from "node:fs";
import { join } from "node:path";
import { CATALOG_FILE_NAME } from "./catalog.ts";
import { saveCheckpoint } from "./checkpoint.ts";
import { classifyFailure, isCatalogDamaged } from "./failures.ts";
import type { SnapshotJobs } from "./model.ts";
import { listNetChanges, readContents } from "./net-changes.ts";
import { RESTORE_HANDLERS } from "./restore-jobs.ts";
import type { JobMessage, JobReply } from "./runner.ts";
import { openStoreState, SnapshotStore, type StoreState } from "./store.ts";
import { saveTargets } from "./targets.ts";

type JobHandlers = {
  [Name in Exclude<keyof SnapshotJobs, "deleteAll">]: (
    store: SnapshotStore,
    input: Parameters<SnapshotJobs[Name]>[0],
  ) => Promise<ReturnType<SnapshotJobs[Name]>>;
};

const JOB_HANDLERS: JobHandlers = {
  saveTargets,
  saveCheckpoint,
  listNetChanges,
  readContents,
  getUsage: async (store, limits) => store.space.getUsage(limits),
  findLatestCopy: (store, paths) => store.findLatestCopy(paths),
  ...RESTORE_HANDLERS,
  deleteExpired: (store, limits) => store.space.deleteExpired(limits),
};

/** By directory. */
const openStates = new Map<string, StoreState>();

/** Jobs run concurrently, and share the open store. */
export default async function executeSnapshotJob(message: JobMessage): Promise<JobReply> {
  try {
    return { result: await runWithRecovery(message) };
  } catch (error) {
    // An error's class does not cross threads.
    return { failure: `${classifyFailure(error)}: ${(error as Error).message}` };
  }
}

export function closeStore(directory: string): void {
  openStates.get(directory)?.catalog.close();
  openStates.delete(directory);
}

/** Returns the open store, which is reopened if the data directory was deleted or replaced. */
export function getStoreState(directory: string): StoreState {
  if (openStates.get(directory)?.catalog.isUnlinked()) closeStore(directory);
  if (!openStates.has(directory)) openStates.set(directory, openStoreState(directory));
  return openStates.get(directory)!;
}

async function runWithRecovery(message: JobMessage): Promise<unknown> {
  try {
    return await runJob(message);
  } catch (error) {
    if (!isCatalogDamaged(error)) throw error;
    // No snapshot can be read without the catalog. The next sweep deletes their packs.
    closeStore(message.directory);
    for (const suffix of ["-wal", "-shm", ""])
      rmSync(join(message.directory, CATALOG_FILE_NAME + suffix), { force: true });
    return runJob(message);
  }
}

async function runJob({ directory, keys, name, input }: JobMessage): Promise<unknown> {
  if (name !== "deleteAll")
    return JOB_HANDLERS[name](new SnapshotStore(getStoreState(directory), keys), input as never);
  closeStore(directory);
  return rmSync(directory, { recursive: true, force: true });
}

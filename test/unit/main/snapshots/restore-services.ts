// The real services behind a restore, on the current thread. It does not import vitest, so a child process can use it.
import { RestoreSession } from "../../../../main/core/restore-session.ts";
import executeSnapshotJob from "../../../../main/snapshots/jobs.ts";
import type { SnapshotRunner } from "../../../../main/snapshots/model.ts";
import { createSnapshotRunner } from "../../../../main/snapshots/runner.ts";
import { History } from "../../../../main/store/history.ts";
import { Store } from "../../../../main/store/store.ts";

export function openRestoreServices(dataDirectory: string) {
  const store = new Store(dataDirectory, { warn: console.warn, error: console.error });
  const history = new History(store, { getLabel: () => undefined });
  const runner = createSnapshotRunner(
    dataDirectory,
    { sealSecret: async (value) => ({ storage: "file", value }), unsealSecret: async ({ value }) => value },
    async (message) => structuredClone(await executeSnapshotJob(structuredClone(message))),
  );
  const hooks = { isVisible: true, beforeJob: (_name: string): unknown => undefined };
  const runJob: SnapshotRunner = async (name, input) => {
    await hooks.beforeJob(name);
    return runner(name, input);
  };
  const snapshots = {
    runJob,
    limits: { maxStoreBytes: 2 ** 31, retentionMs: 2 ** 31 },
    isEnabledFor: () => true,
    logFailure: (error: unknown) => void console.error(error),
  };
  const session = new RestoreSession({ history, snapshots, isVisible: () => hooks.isVisible });
  const previewEntry = (entryId: number) => session.previewEntry({ entryId });
  /** Restores the files that start ticked, or all. */
  const restoreEntry = async (entryId: number, selection?: "all") => {
    const { previewId, files } = await previewEntry(entryId);
    const indexes = [...files.keys()].filter((index) => selection ?? files[index].isSelected);
    return session.applyPreview({ previewId, indexes });
  };
  const getNewestEntry = async () => (await history.search({})).entries[0];
  return { store, history, hooks, runJob, snapshots, session, previewEntry, restoreEntry, getNewestEntry };
}

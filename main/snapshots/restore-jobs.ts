import { randomBytes, randomUUID } from "node:crypto";
import { dirname } from "node:path";
import type { RestoreProblem } from "../../app/protocol/restore.ts";
import { isWithin } from "../../app/text/paths.ts";
import type { RestoreSource, SavedEntry } from "./model.ts";
import { AncestorCache, assertUnchanged, catchProblem, RestoreError } from "./restore-disk.ts";
import { cleanUpRestore, runJournaled } from "./restore-journal.ts";
import type {
  PreparedRestore,
  RestoreItem,
  RestoreJobs,
  RestorePreview,
  SavedFiles,
} from "./restore-model.ts";
import { buildPreview } from "./restore-preview.ts";
import { collectAncestors, createContentReader, listLeafEntries, loadSavedState } from "./restore-source.ts";
import { finishDirectories, listEmptiedDirectories, writeItem } from "./restore-write.ts";
import type { SnapshotStore } from "./store.ts";
import type { SnapshotWriter } from "./writer.ts";

type Input<Name extends keyof RestoreJobs> = Parameters<RestoreJobs[Name]>[0];

const SAVE_TIMEOUT_MS = 5 * 60 * 1000;

export const RESTORE_HANDLERS = {
  listSavedFiles,
  previewRestore,
  prepareRestore,
  applyRestore,
  cleanUpRestore,
};

function listSavedFiles(store: SnapshotStore, source: RestoreSource): Promise<SavedFiles> {
  return store.holdSnapshots(listSnapshotIds(source), async () => {
    const { root, entries, skipped, removedRefs, problem } = await loadSavedState(store, source);
    const leaves = listLeafEntries(entries).map(({ path, type }) => ({ path, type }));
    return { root, entries: leaves, skipped, removedRefs, problem };
  });
}

function previewRestore(
  store: SnapshotStore,
  { source, paths }: Input<"previewRestore">,
): Promise<RestorePreview> {
  return store.holdSnapshots(listSnapshotIds(source), async () =>
    buildPreview(await loadSavedState(store, source), {
      readContent: createContentReader(store),
      dataDirectory: store.readDataDirectory(),
      finishedAt: source.finishedAt,
      paths,
    }),
  );
}

function prepareRestore(
  store: SnapshotStore,
  { plan, source, limits }: Input<"prepareRestore">,
): Promise<PreparedRestore> {
  const { root, items } = plan;
  const options = {
    root,
    limits,
    sessionKey: `restore ${randomUUID()}`,
    deadline: Date.now() + SAVE_TIMEOUT_MS,
  };
  const saveReplaced = async (writer: SnapshotWriter): Promise<PreparedRestore> => {
    const ancestors = new AncestorCache();
    const entries = new Map<string, SavedEntry>();
    const problems = new Map<string, RestoreProblem>();
    for (const item of items) {
      const problem = await catchProblem(async () => {
        for (const entry of await saveItem(item, writer, ancestors)) entries.set(entry.path, entry);
      });
      if (problem) problems.set(item.path, problem);
    }
    if (entries.size === 0) return { problems };
    for (const path of listEmptiedDirectories(plan)) {
      const entry = await writer.saveEntry(path);
      if (typeof entry !== "string") entries.set(path, entry);
    }
    // It may be the only copy of what the restore replaces, so it is never evicted.
    const { id } = await writer.commitManifest(
      { root, entries: [...entries.values()], skipped: [] },
      "protected",
    );
    return { snapshotId: id, problems };
  };
  return store.holdSnapshots(listSnapshotIds(source), () =>
    store.writeSnapshot(options, "targets", saveReplaced),
  );
}

/** Returns the entries that undo `item`. Throws if one cannot be saved, or is no longer as the preview found it. */
async function saveItem(
  item: RestoreItem,
  writer: SnapshotWriter,
  ancestors: AncestorCache,
): Promise<SavedEntry[]> {
  if (item.action === "create") {
    assertUnchanged(ancestors.readState(item.path), item.state);
    const missing = ancestors.findNonDirectory(item.path);
    const isCreated = (directory: string): boolean =>
      missing?.state.type === "absent" && isWithin(directory, missing.path);
    return [item.path, ...collectAncestors([item], isCreated)].map((path) => ({ path, type: "absent" }));
  }
  const entries: SavedEntry[] = [];
  // A write checks each state again, so a file that changes during its save is not replaced.
  for (const { path, state } of [item, ...item.displaced]) {
    assertUnchanged(ancestors.readState(path), state);
    const entry = await writer.saveEntry(path);
    if (typeof entry === "string") throw new RestoreError("unsaved");
    entries.push(entry);
  }
  return entries;
}

function applyRestore(
  store: SnapshotStore,
  { plan, source, snapshotId }: Input<"applyRestore">,
): Promise<Map<string, RestoreProblem>> {
  return store.holdSnapshots([snapshotId, ...listSnapshotIds(source)], async () => {
    // The user may have deleted the saved files since `prepareRestore`.
    const isSaved = snapshotId !== undefined && store.hasSnapshot(snapshotId);
    const temporaryName = `.plainsight-${randomBytes(8).toString("hex")}.tmp`;
    const options = {
      temporaryName,
      directoryModes: plan.directoryModes,
      readContent: createContentReader(store),
    };
    const temporaryPaths = new Set(plan.items.map(({ path }) => `${dirname(path)}/${temporaryName}`));
    const problems = new Map<string, RestoreProblem>();
    await runJournaled(store, [...temporaryPaths], async () => {
      for (const item of plan.items) {
        const problem =
          isSaved || item.action === "create"
            ? await catchProblem(() => writeItem(item, options))
            : "unsaved";
        if (problem) problems.set(item.path, problem);
      }
      await finishDirectories({ ...plan, items: plan.items.filter(({ path }) => !problems.has(path)) });
    });
    return problems;
  });
}

function listSnapshotIds({ snapshotId, beforeId, afterId, turn }: RestoreSource): (string | undefined)[] {
  const checkpointIds = turn?.ranges.flatMap((range) => [range.beforeId, range.afterId]) ?? [];
  return [snapshotId, beforeId, afterId, ...checkpointIds, ...(turn?.snapshotIds ?? [])];
}

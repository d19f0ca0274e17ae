// Reads the state at the start of a turn.
import { listChanges } from "./checkpoint-changes.ts";
import { CheckpointReader } from "./checkpoint-reader.ts";
import type { Manifest, PathChange, SavedEntry, SkippedPath, TurnSource } from "./model.ts";
import type { SnapshotStore } from "./store.ts";
import { yieldIfDue } from "./time-slice.ts";

/**
 * Returns the changes within the ranges of `turn`, and as `snapshot` the earliest copy of each path that no first
 * checkpoint covers. `snapshot` has no `absent` entry, so only what a checkpoint proves absent is removed.
 */
export async function loadTurnState(
  store: SnapshotStore,
  { ranges, snapshotIds }: TurnSource,
  readManifest: (id: string) => Promise<Manifest | undefined>,
): Promise<{ snapshot: Manifest; changes: PathChange[] }> {
  const readers: CheckpointReader[] = [];
  const changes = new Map<string, PathChange>();
  for (const { beforeId, afterId } of ranges) {
    const before = await readManifest(beforeId);
    const after = afterId === beforeId ? before : await readManifest(afterId);
    if (!before || !after) continue;
    readers.push(new CheckpointReader(before));
    // A working tree may lie within another.
    for (const change of after === before ? [] : await listChanges(store, before, after))
      if (!changes.has(change.path)) changes.set(change.path, change);
  }
  const snapshot: Manifest = { root: readers[0]?.root ?? "", entries: [], skipped: [], removedRefs: [] };
  const earliestRecords = new Map<string, SavedEntry | SkippedPath>();
  for (const id of snapshotIds) {
    const manifest = await readManifest(id);
    if (!manifest) continue;
    snapshot.root ||= manifest.root;
    snapshot.removedRefs!.push(...(manifest.removedRefs ?? []));
    for (const record of [...manifest.entries, ...manifest.skipped]) {
      await yieldIfDue();
      const isCovered = readers.some((reader) => reader.getState(record.path).type !== "unknown");
      if (!isCovered && !earliestRecords.has(record.path)) earliestRecords.set(record.path, record);
    }
  }
  for (const record of earliestRecords.values()) {
    if (!("type" in record)) snapshot.skipped.push(record);
    else if (record.type !== "absent") snapshot.entries.push(record);
  }
  return { snapshot, changes: [...changes.values()] };
}

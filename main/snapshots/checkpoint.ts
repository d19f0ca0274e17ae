// Saves what git cannot restore of a working tree, copying only what has changed since the last checkpoint.
import { homedir } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { tryRead } from "../../app/text/errors.ts";
import { findAncestorIn, getParentPath, isWithin } from "../../app/text/paths.ts";
import { openLocalDisk } from "../../app/workspace/local-disk.ts";
import { listChanges } from "./checkpoint-changes.ts";
import { DirectoryCache, type ScannedFile, type ScanResult, scanWorkingTree } from "./checkpoint-scan.ts";
import type { CheckpointJob, CheckpointSummary, Manifest, SavedEntry, SkipReason } from "./model.ts";
import { readRealPath, readStats, toStatusKey } from "./source-file.ts";
import type { SnapshotStore } from "./store.ts";
import { yieldIfDue } from "./time-slice.ts";
import { isCurrentCopy, type SnapshotWriter } from "./writer.ts";

const MAX_CACHED_ROOTS = 8;
/** The share of the time until the deadline that the scan may take. The rest is for copying what it has found. */
const SCAN_TIME_SHARE = 0.7;

/** By root. Checkpoints of one root share `cache`, so each waits for `lastJob`. */
const rootStates = new BoundedMap<string, { cache: DirectoryCache; lastJob: Promise<unknown> }>(
  MAX_CACHED_ROOTS,
);

export function saveCheckpoint(store: SnapshotStore, job: CheckpointJob): Promise<CheckpointSummary> {
  const { cache = new DirectoryCache(), lastJob } = rootStates.get(job.root) ?? {};
  const summary = store.holdSnapshots([job.previousId], async () => {
    await lastJob;
    return writeCheckpoint(store, job, cache);
  });
  rootStates.set(job.root, { cache, lastJob: Promise.allSettled([summary]).then(() => undefined) });
  return summary;
}

async function writeCheckpoint(
  store: SnapshotStore,
  job: CheckpointJob,
  cache: DirectoryCache,
): Promise<CheckpointSummary> {
  const { root, previousId } = job;
  const manifestOfId = previousId === undefined ? undefined : await store.readManifest(previousId);
  const previous = manifestOfId?.checkpoint && manifestOfId.root === root ? manifestOfId : undefined;
  // With a previous checkpoint, the repository has been deleted since, and what else changed still matters.
  if (!previous && openLocalDisk().findRepository(root, homedir()) === "none")
    return { skipReason: "unreadable", changes: [] };
  const earlierEntries = (previous ?? (await store.findLatestCheckpoint(root)))?.entries ?? [];

  const startedAt = Date.now();
  const scan = await scanWorkingTree({
    root,
    cache,
    startedAt,
    deadline: startedAt + (job.deadline - startedAt) * SCAN_TIME_SHARE,
    excludedPaths: [...job.withheldPaths, ...listOwnDirectories(store, root)],
  });
  await addExcludedDeletions(scan, previous?.entries ?? []);
  const { files, entries, skipped, ...checkpoint } = scan;
  files.sort((left, right) => left.rank - right.rank || left.stats.size - right.stats.size);
  const earlierEntriesByPath = new Map(earlierEntries.map((entry) => [entry.path, entry]));
  const currentCopies = files.map(({ path, stats }) => {
    const entry = earlierEntriesByPath.get(path);
    return isCurrentCopy(entry, stats) ? entry : undefined;
  });
  const kind = job.startsTurn ? "turn-start" : "checkpoint";
  const renewIfSame = async (manifest: Manifest): Promise<CheckpointSummary | undefined> =>
    previous && isSameCheckpoint(previous, manifest) && (await store.renewSnapshot(previousId!, kind))
      ? { id: previousId, skipReason: skipped[0]?.reason, changes: [] }
      : undefined;
  // This spares the writer's lookup of each blob.
  if (currentCopies.every((entry) => entry !== undefined)) {
    const summary = await renewIfSame({ root, entries: [...entries, ...currentCopies], skipped, checkpoint });
    if (summary) return summary;
  }
  return store.writeSnapshot(job, kind, async (writer) => {
    await addCopies(writer, scan, currentCopies, job.deadline);
    const manifest = { root, entries, skipped, checkpoint };
    const summary = await renewIfSame(manifest);
    if (summary) return summary;
    const { id, skipReason = skipped[0]?.reason } = await writer.commitManifest(manifest);
    return { id, skipReason, changes: previous && id ? await listChanges(store, previous, manifest) : [] };
  });
}

/** Adds each of `files` to `entries` or to `skipped`. `currentCopies` has, at the same index, the entry that can be kept. */
async function addCopies(
  writer: SnapshotWriter,
  { files, entries, skipped }: ScanResult,
  currentCopies: (SavedEntry | undefined)[],
  deadline: number,
): Promise<void> {
  let finalReason: SkipReason | undefined;
  for (const [index, file] of files.entries()) {
    await yieldIfDue();
    const { path, stats } = file;
    const copy = currentCopies[index];
    if (Date.now() > deadline) finalReason ??= "timeout";
    const entry =
      copy && (await writer.keepEntry(copy)) ? copy : (finalReason ?? (await copyFile(writer, file)));
    if (entry === "too-many") finalReason = entry;
    if (typeof entry !== "string") entries.push(entry);
    else skipped.push({ path, reason: entry, status: { size: stats.size, statusKey: toStatusKey(stats) } });
  }
}

/** Returns the store's directory, and the app's data directory, which holds it. */
function listOwnDirectories({ directory }: SnapshotStore, root: string): string[] {
  const storePath = resolvePath(directory) ?? directory;
  return [storePath, getParentPath(storePath)].filter((path) => !isWithin(root, path));
}

/**
 * Proves absent what had an entry and is gone from a directory that is now excluded. A build directory becomes so when
 * its only database is deleted.
 */
async function addExcludedDeletions(scan: ScanResult, previousEntries: SavedEntry[]): Promise<void> {
  const excludedPaths = new Set(scan.excludedPaths);
  for (const { path } of previousEntries) {
    await yieldIfDue();
    if (findAncestorIn(excludedPaths, getParentPath(path)) && tryRead(() => readStats(path) === undefined))
      scan.entries.push({ path, type: "absent" });
  }
}

async function copyFile(
  writer: SnapshotWriter,
  { path, stats }: ScannedFile,
): Promise<SavedEntry | SkipReason> {
  const entry = await writer.saveEntry(path);
  if (typeof entry === "string" || (entry.type === "file" && entry.statusKey === toStatusKey(stats)))
    return entry;
  // It has been replaced since the scan, possibly along with a directory above it, by a link.
  const parentPath = getParentPath(path);
  return entry.type !== "directory" && resolvePath(parentPath) === parentPath ? entry : "changing";
}

function resolvePath(path: string): string | undefined {
  return tryRead(() => readRealPath(path));
}

/** A copy that has stopped being racy is the same copy. */
function isSameCheckpoint(left: Manifest, right: Manifest): boolean {
  const isSameEntry = (entry: SavedEntry, other: SavedEntry): boolean =>
    entry === other || isDeepStrictEqual({ ...entry, isRacy: true }, { ...other, isRacy: true });
  return (
    left.entries.length === right.entries.length &&
    left.entries.every((entry, index) => isSameEntry(entry, right.entries[index]!)) &&
    JSON.stringify([left.skipped, left.checkpoint]) === JSON.stringify([right.skipped, right.checkpoint])
  );
}

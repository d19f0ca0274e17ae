// Reads the state that a `RestoreSource` returns to.
import type { RestoreProblem } from "../../app/protocol/restore.ts";
import { InputError, tryRead } from "../../app/text/errors.ts";
import { findAncestorIn, getParentPath } from "../../app/text/paths.ts";
import type { ObjectStore } from "../../app/workspace/git/object-store.ts";
import { listChanges } from "./checkpoint-changes.ts";
import { openObjectStore, readGitContent } from "./git-content.ts";
import type { Content, Manifest, PathChange, RestoreSource, SavedEntry } from "./model.ts";
import { RestoreError } from "./restore-disk.ts";
import type { SavedFiles } from "./restore-model.ts";
import type { SnapshotStore } from "./store.ts";
import { loadTurnState } from "./turn-source.ts";

/** Yields the bytes of `content`. Throws a `RestoreError` if they are missing or damaged. */
export type ContentReader = (content: Content) => AsyncGenerator<Buffer>;

export interface SavedState extends Omit<SavedFiles, "entries"> {
  /** By path, each directory before its content. */
  entries: Map<string, SavedEntry>;
  /** What the second checkpoint found at those paths. */
  afterEntries: Map<string, SavedEntry>;
}

export async function loadSavedState(store: SnapshotStore, source: RestoreSource): Promise<SavedState> {
  let problem: RestoreProblem | undefined;
  const readManifest = async (id: string | undefined): Promise<Manifest | undefined> => {
    if (id === undefined) return undefined;
    const manifest = await store.readManifest(id);
    if (!manifest) problem ??= diagnoseSnapshot(store, id);
    return manifest;
  };
  if (source.turn) {
    const { snapshot, changes } = await loadTurnState(store, source.turn, readManifest);
    const { root, removedRefs = [] } = snapshot;
    return { root, removedRefs, problem, ...mergeEntries(snapshot, changes) };
  }
  const snapshot = await readManifest(source.snapshotId);
  const before = await readManifest(source.beforeId);
  const after = await readManifest(source.afterId);
  const changes = before && after ? await listChanges(store, before, after) : [];
  const root = (snapshot ?? before)?.root ?? "";
  return { root, removedRefs: snapshot?.removedRefs ?? [], problem, ...mergeEntries(snapshot, changes) };
}

/** Returns why the snapshot `id`, or a part of it, could not be read. */
export function diagnoseSnapshot(store: SnapshotStore, id: string): RestoreProblem {
  return !store.hasSnapshot(id) ? "expired" : store.findSavedAt(id) ? "damaged" : "lost-key";
}

/** It keeps git's files as it first saw them, so it serves one job. */
export function createContentReader(store: SnapshotStore): ContentReader {
  const objectStores = new Map<string, ObjectStore | undefined>();
  return async function* (content) {
    try {
      if ("blobId" in content) return yield* store.readBlob(content.blobId);
      const { gitRoot, objectId } = content;
      if (!objectStores.has(gitRoot))
        objectStores.set(
          gitRoot,
          tryRead(() => openObjectStore(gitRoot, objectId)),
        );
      yield readGitContent(content, objectStores.get(gitRoot));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new RestoreError("blobId" in content ? "damaged" : "not-in-git");
    }
  };
}

/** `snapshot` takes precedence over `changes`, since it was made later than the first checkpoint. */
function mergeEntries(
  snapshot: Manifest | undefined,
  changes: readonly PathChange[],
): Pick<SavedState, "entries" | "afterEntries" | "skipped"> {
  const entries = new Map(snapshot?.entries.map((entry) => [entry.path, entry]));
  const skipped = new Map(snapshot?.skipped.map((skip) => [skip.path, skip]));
  const afterEntries = new Map<string, SavedEntry>();
  const directories = collectAncestors([...entries.values()].filter(({ type }) => type !== "absent"));
  for (const { path, before, after, skipReason = "unreadable" } of changes) {
    if (after) afterEntries.set(path, after);
    if (entries.has(path) || (directories.has(path) && before?.type !== "directory")) continue;
    if (!before) skipped.set(path, { path, reason: skipReason });
    // What the snapshot has skipped did exist.
    else if (before.type !== "absent" || !findAncestorIn(skipped, path)) entries.set(path, before);
  }
  const files = { has: (path: string) => ["file", "link"].includes(entries.get(path)?.type ?? "") };
  const sortedPaths = [...entries.keys()]
    .filter((path) => !findAncestorIn(files, getParentPath(path)))
    .sort();
  return {
    entries: new Map(sortedPaths.map((path) => [path, entries.get(path)!])),
    afterEntries,
    skipped: [...skipped.values()].filter(({ path }) => !files.has(path)),
  };
}

/** Lists the entries that have no other entry below them. */
export function listLeafEntries(entries: ReadonlyMap<string, SavedEntry>): SavedEntry[] {
  const directories = collectAncestors(entries.values());
  return [...entries.values()].filter(({ path }) => !directories.has(path));
}

/** Returns the directories above `items`, each up to the first that `isIncluded` rejects. */
export function collectAncestors(
  items: Iterable<{ path: string }>,
  isIncluded: (directory: string) => boolean = () => true,
): Set<string> {
  const directories = new Set<string>();
  for (const { path } of items) {
    let parent = getParentPath(path);
    for (; parent && !directories.has(parent) && isIncluded(parent); parent = getParentPath(parent))
      directories.add(parent);
  }
  return directories;
}

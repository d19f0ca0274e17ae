// The paths that differ between two checkpoints of one project.
import { tryRead } from "../../app/text/errors.ts";
import { CheckpointReader, type PathState } from "./checkpoint-reader.ts";
import { readGitContent } from "./git-content.ts";
import type { Content, Manifest, PathChange } from "./model.ts";
import type { SnapshotStore } from "./store.ts";
import { yieldIfDue } from "./time-slice.ts";

type Action = PathChange["action"];

/**
 * Lists the changes from `before` to `after`, each directory before its content. A skipped directory is listed once, for
 * everything below it that is unknown. A path that either checkpoint excludes is not listed.
 */
export async function listChanges(
  store: SnapshotStore,
  before: Manifest,
  after: Manifest,
): Promise<PathChange[]> {
  const readers = [new CheckpointReader(before), new CheckpointReader(after)];
  const changes: PathChange[] = [];
  const pendingPaths = [after.root];
  for (let path; (path = pendingPaths.pop()) !== undefined;) {
    await yieldIfDue();
    const [beforeKey, afterKey] = readers.map((reader) => reader.getTreeKey(path));
    const hasSameTree = beforeKey !== undefined && beforeKey === afterKey;
    const listings = readers.map((reader) =>
      hasSameTree ? { names: reader.listRecordedNames(path), isComplete: true } : reader.listNames(path),
    );
    const names = new Set(listings.flatMap((listing) => listing.names));
    for (const name of [...names].sort().reverse()) pendingPaths.push(`${path}/${name}`);
    if (hasSameTree && !readers.some((reader) => reader.hasRecord(path))) continue;
    const [beforeState, afterState] = readers.map((reader, index): PathState =>
      listings[index]!.isComplete ? reader.getState(path) : { path, type: "unknown", reason: "unreadable" },
    ) as [PathState, PathState];
    const change = findChange(store, beforeState, afterState);
    if (change) changes.push(change);
  }
  return changes;
}

function findChange(store: SnapshotStore, before: PathState, after: PathState): PathChange | undefined {
  const change: Omit<PathChange, "action"> = { path: after.path };
  for (const [side, state] of [
    ["before", before],
    ["after", after],
  ] as const) {
    if (state.type !== "unknown") change[side] = state;
    else if (state.reason === "excluded" || state.isInherited) return undefined;
    else change.skipReason ??= state.reason;
  }
  const action = findAction(store, before, after);
  return action && { ...change, action };
}

function findAction(store: SnapshotStore, before: PathState, after: PathState): Action | undefined {
  if (before.type === "absent") return after.type === "absent" ? undefined : "created";
  if (after.type === "absent") return "deleted";
  if (before.type === "unknown" || after.type === "unknown") return compareStatuses(before, after);
  if (before.type === "link")
    return after.type === "link" && before.target === after.target ? undefined : "changed";
  if (after.type !== before.type || before.mode !== after.mode) return "changed";
  if (before.type !== "file" || after.type !== "file") return undefined;
  const isEqual = before.size === after.size && hasEqualBytes(store, before.content, after.content);
  return isEqual === undefined ? "unknown" : isEqual ? undefined : "changed";
}

/** Compares two states that exist, of which at least one was skipped. */
function compareStatuses(...states: [PathState, PathState]): Action | undefined {
  const [before, after] = states.map((state) =>
    state.type === "file" ? state : state.type === "unknown" ? state.status : undefined,
  );
  if (states.some((state) => state.type === "unknown" && !state.status)) return "unknown";
  if (!before || !after || before.size !== after.size) return "changed";
  if (before.statusKey === "" || after.statusKey === "") return "unknown";
  return before.statusKey === after.statusKey ? undefined : "changed";
}

/** Returns undefined if git has lost an object that the answer depends on. */
function hasEqualBytes(store: SnapshotStore, left: Content, right: Content): boolean | undefined {
  if ("blobId" in left)
    return "blobId" in right ? left.blobId === right.blobId : hasEqualBytes(store, right, left);
  if ("objectId" in right) return left.objectId === right.objectId;
  return tryRead(() => store.matchesBlob(right.blobId, readGitContent(left)));
}

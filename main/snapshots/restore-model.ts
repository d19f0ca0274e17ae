// The input and output of the jobs of a restore. Every path is a raw, absolute, real path.
import type { RemovedRef } from "../../app/assessment/copy-plan.ts";
import type { RestoreProblem } from "../../app/protocol/restore.ts";
import type { RestoreSource, SavedEntry, SkippedPath, StoreLimits } from "./model.ts";

/** It exists in the store's directory while a restore writes, and after one that was interrupted. */
export const JOURNAL_FILE_NAME = "restore.journal";

export interface SavedFiles {
  root: string;
  /** Sorted by path. A directory is listed only if no other entry is below it. */
  entries: Pick<SavedEntry, "path" | "type">[];
  skipped: SkippedPath[];
  removedRefs: RemovedRef[];
  /** Set if a snapshot of the source cannot be read. */
  problem?: RestoreProblem;
}

/** What is at a path, without following a link. */
export interface DiskState {
  type: "file" | "link" | "directory" | "other" | "absent";
  mode: number;
  size: number;
  /** The device and inode, and except for a directory, the size and modification time. */
  identity: string;
  /** The status change time, in epoch milliseconds. */
  changedAt: number;
  linkCount: number;
}

export interface DiskEntry {
  path: string;
  state: DiskState;
}

/** One path that differs from its saved entry. */
export interface RestoreItem extends DiskEntry {
  entry: SavedEntry;
  action: "create" | "replace" | "mode" | "remove";
  /** The SHA-256 of the saved bytes of a file. */
  digest?: string;
  /** The content of a directory that the entry replaces, each path before its parent. */
  displaced: DiskEntry[];
  isChangedSince: boolean;
  /** The path of the item that must first replace a link or a file above `path` with a directory. */
  requiredPath?: string;
  /** Set if it cannot be restored. */
  problem?: RestoreProblem;
}

export interface RestorePlan {
  root: string;
  /** Each directory is before the items below it. */
  items: RestoreItem[];
  /** The saved mode of each directory that may have to be created. */
  directoryModes: Map<string, number>;
  /** The directories that were absent. One is removed if the restore empties it. */
  absentDirectories: Set<string>;
}

export interface RestorePreview extends RestorePlan, Omit<SavedFiles, "entries"> {
  unchangedCount: number;
}

export interface PreparedRestore {
  /** The snapshot of what the restore replaces. Undefined if none could be written. */
  snapshotId?: string;
  /** The items that must be left alone, by path. */
  problems: Map<string, RestoreProblem>;
}

export interface RestoreJob {
  plan: RestorePlan;
  /** Its snapshots are not evicted during the job. */
  source: RestoreSource;
}

export interface RestoreJobs {
  listSavedFiles(source: RestoreSource): SavedFiles;
  /** With `paths`, the preview has only those entries and what they require. */
  previewRestore(job: { source: RestoreSource; paths?: string[] }): RestorePreview;
  /** Saves what `plan` replaces. It writes nothing to the project. */
  prepareRestore(job: RestoreJob & { limits: StoreLimits }): PreparedRestore;
  /** Without the `snapshotId` from `prepareRestore`, it only creates. Returns what was not restored, by path. */
  applyRestore(job: RestoreJob & { snapshotId?: string }): Map<string, RestoreProblem>;
  /** Deletes the temporary file of a restore that the app did not survive. */
  cleanUpRestore(input: undefined): void;
}

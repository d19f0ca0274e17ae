// The input and output of the jobs behind a review. Every path is a raw, absolute, real path.
import type { RestoreProblem } from "../../app/protocol/restore.ts";
import type { Content, FileEntry, PathChange } from "./model.ts";

/** Two checkpoints of one project, such as the first and the last of a turn. */
export interface CheckpointRange {
  beforeId: string;
  afterId: string;
}

/** `before` and `after` are never directories. With `skipReason`, `path` may be a directory that was skipped. */
export interface ChangedFile extends PathChange {
  /**
   * Set if git did not hold the earlier content, and little or nothing of it is left. `unknown`: it has changed, and was
   * too large to compare or not saved.
   */
  loss?: "deleted" | "overwritten" | "unknown";
  /** By the ignore rules on disk, which a checkpoint does not record. */
  isIgnored: boolean;
  /** By its name, or because it is a copy of one, or the target of a link that is named like one. */
  isCredentialFile: boolean;
  /** A rename is a deleted file with `renamedTo`, and a created one with the same bytes and `renamedFrom`. */
  renamedTo?: string;
  renamedFrom?: string;
}

export interface NetChanges extends CheckpointRange {
  root: string;
  /** Sorted by path segments. */
  files: ChangedFile[];
  /** `HEAD` names another commit, as after a commit, a reset or a checkout. */
  isHeadMoved: boolean;
  /** Versions of small credential files, changed or not, whose values are masked in the other files. */
  credentialEntries: FileEntry[];
  /** Set if a checkpoint cannot be read. `files` is then empty. */
  problem?: RestoreProblem;
}

export interface ChangeJobs {
  listNetChanges(range: CheckpointRange): NetChanges;
  /** Returns the bytes of each of `contents`, or why they cannot be read. */
  readContents(job: CheckpointRange & { contents: Content[] }): (Uint8Array | RestoreProblem)[];
}

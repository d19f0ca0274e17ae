/** What the window is given about saved files and restores. It refers to a file by its index, never by its path. */
import type { DisplayText } from "../display/display-text.ts";

/** Why a file cannot be, or was not, restored. */
export type RestoreProblem =
  | "expired"
  | "damaged"
  | "lost-key"
  | "not-in-git"
  | "link-in-path"
  | "obstructed"
  | "protected"
  | "changed"
  | "unsaved"
  | "copies-disabled"
  | "disk-full"
  | "no-permission"
  | "io-error";

/** `name` is relative to the project if it is inside it. That of a directory ends with a slash. */
export interface FileProblemView {
  name: DisplayText;
  reason: DisplayText;
}

export interface RemovedRefView {
  kind: "branch" | "tag" | "stash";
  name: DisplayText;
  commitId: DisplayText;
  /** The shell command that brings it back. */
  command: DisplayText;
}

export interface SavedFilesView {
  /** An absent file did not exist yet, so restoring it removes it. */
  files: { name: DisplayText; isAbsent: boolean }[];
  /** The files of which no copy was saved. */
  skipped: FileProblemView[];
  removedRefs: RemovedRefView[];
  /** Why some or all of the saved files cannot be listed. */
  problem?: DisplayText;
}

export interface RestoreFileView {
  name: DisplayText;
  /** What the restore does to this file, in a few words. */
  description: DisplayText;
  isChangedSince: boolean;
  isSelected: boolean;
  /** The index of the file without which this one cannot be restored. */
  requiredIndex?: number;
}

export interface RestorePreviewView extends Omit<SavedFilesView, "files" | "skipped"> {
  previewId: number;
  directory: DisplayText;
  files: RestoreFileView[];
  /** The files that cannot be restored, including those of which no copy was saved. */
  unavailable: FileProblemView[];
  unchangedCount: number;
  /** False if it is not known when the call ended, so that a later change may not be marked. */
  hasEndTime: boolean;
  /** False if copies are turned off for the project. */
  canUndo: boolean;
  /** What the user should know before restoring a turn. */
  warnings?: DisplayText[];
}

export interface RestoreResultView {
  restoredCount: number;
  failures: FileProblemView[];
  canUndo: boolean;
}

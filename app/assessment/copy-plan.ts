// What must be saved before a request is released. It is derived from the operations. All strings are raw.

/** The limits of one snapshot. */
export const MAX_SNAPSHOT_BYTES = 256 * 1024 * 1024;
export const MAX_SNAPSHOT_FILES = 20_000;

export interface RemovedRef {
  kind: "branch" | "tag" | "stash";
  /** The short name, or the message of a stash. */
  name: string;
  commitId: string;
  /** The root of its working tree. */
  root: string;
}

/** Why no complete copy can be made. */
export type CopyObstacle =
  "shred" | "git-directory" | "staged-version" | "too-large" | "too-many" | "unknown-targets" | "unreadable";

export interface CopyPlan {
  /** What the request deletes, replaces or edits, by the real paths that it has now. A directory includes its content. */
  targetPaths: string[];
  /** The build output among them, which is not saved. */
  excludedPaths: string[];
  /** The files among them that git cannot restore, and that are deleted or replaced. A tracked file whose diff is shown is not. */
  lostPaths: string[];
  /** The size of what git cannot restore among `targetPaths`. */
  byteCount: number;
  /** The files that it is meant to erase for good. No copy is made of them. */
  shreddedPaths: string[];
  /** It may also erase other files for good, so no copy is made of any. */
  shredsUnknownFiles?: true;
  removedRefs: RemovedRef[];
  /** It may remove a ref or a git directory that holds one of the targets. */
  distrustsGit: boolean;
  obstacle?: CopyObstacle;
  /**
   * Its operations are exact and inside the project, `lostPaths` has no credential file and no database, and every
   * caution is about nothing but their loss.
   */
  canStandIn: boolean;
}

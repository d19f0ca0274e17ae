import type { Disk } from "./disk.ts";

/** A directory on a disk, such as the one that a rule covers. Relative paths resolve against `root`. */
export interface Workspace {
  disk: Disk;
  /** Locates the user's git settings. */
  home: string;
  /** The directory's real path, with forward slashes. */
  root: string;
  /** Whether `path`, which need not exist, resolves to `root` or to a path below it. */
  contains(path: string): boolean;
  /** Returns `path` with its links resolved, in the format of `root`, or undefined if that fails. */
  resolve(path: string): string | undefined;
}

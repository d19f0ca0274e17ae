export interface PathChange {
  /** Absolute. It need not exist. */
  path: string;
  /** Whether `path` itself is changed, or named as the target of a change. Undefined if only files below it are. */
  certainty?: ChangeCertainty;
  /** Whether what lies below `path` is changed. Undefined if nothing is. */
  contents?: ChangeCertainty;
  /** The directory whose files are copied or moved to `path`. */
  source?: string;
  /** Globs for base names. Below `path`, only what has such a name is changed, with its contents. */
  names?: readonly string[];
  /** Dependencies and git's own files below `path` are left alone. */
  skipsDependencies?: boolean;
  /** Replaces the search below `path`: whether `isMatch` accepts the absolute path of some changed file. */
  hasFile?: (isMatch: (path: string) => boolean) => boolean;
}

export type ChangeCertainty = "certain" | "possible";

/** What the walk through a request finds beyond its operations. No card shows it, so it is collected only on demand. */
export class ChangeLog {
  readonly changes: PathChange[] = [];
  /** The absolute paths that some word may name, and the directories that commands run in. */
  readonly namedPaths = new Set<string>();
  /** Some write or deletion has a target that is computed at run time. */
  hasUnresolvedTarget = false;
  /** Such a target may be a directory that is moved or deleted with its contents. */
  hasUnresolvedTree = false;
}

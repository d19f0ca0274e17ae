/**
 * `staged`: the file equals its index entry, which differs from `HEAD`. `modified`: it differs from its index entry.
 * `unknown`: the index, the file or `HEAD` could not be read within the limits.
 */
export type FileState = "committed" | "staged" | "modified" | "untracked" | "ignored" | "unknown";

export interface TrackedFile {
  path: string;
  /** How the working tree compares with the index. */
  worktreeState: "unchanged" | "modified" | "deleted" | "unknown";
}

export interface Stash {
  message: string;
  /** Undefined if the stash's commits could not be read. */
  paths: string[] | undefined;
}

/** A setting's name has its section and key in lower case, as in `branch.Fix.pushremote`. */
export type GitConfig = ReadonlyMap<string, string[]>;

/**
 * The state of one working tree, read from git's files. Paths are relative to `rootPath`. No method throws or starts a
 * program, and a result is undefined if it could not be established.
 */
export interface GitRepository {
  rootPath: string;
  /** The real path of the directory that holds the objects and refs. */
  commonDirectory: string;
  config: GitConfig;
  /** The name of a setting, such as an include, because of which `config` may be incomplete. */
  unreadSetting: string | undefined;
  getFileState(path: string): FileState;
  /** Whether an ignore rule matches `path`, whether or not it is tracked. A directory's path ends with a slash. */
  isIgnored(path: string): boolean;
  /** Whether the index has `path` or a file below it. */
  isTracked(path: string): boolean | undefined;
  /** Whether git overlooks changes to `path`, because of `--assume-unchanged` or `--skip-worktree`. */
  isAssumedUnchanged(path: string): boolean;
  hasTrackedFile(isSelected: (path: string) => boolean): boolean | undefined;
  /** Omits submodules. */
  listTrackedFiles(isSelected: (path: string) => boolean): TrackedFile[] | undefined;
  /** Maps each path at which the index differs from `revision` to whether `revision` has a file there. */
  compareIndex(revision: string): ReadonlyMap<string, boolean> | undefined;
  /** Returns the object id for a ref name or a full id, with any `~N` and `^N` suffixes applied. */
  resolveRevision(revision: string): string | undefined;
  /** Returns the full name of the ref that the symbolic ref `name` points to. */
  readSymbolicRef(name: string): string | undefined;
  /** Returns the stashes, newest first. Only those that `isSelected` accepts have `paths`. */
  listStashes(isSelected: (index: number) => boolean): Stash[] | undefined;
  /** Lists the paths of the submodules in the index. */
  listSubmodules(): string[];
  /** Returns the absolute paths of the linked working trees. */
  listWorktrees(): string[];
}

/** `unreadable`: there is a repository, but it is bare, invalid or in an unsupported format. */
export type RepositoryLookup = GitRepository | "none" | "unreadable";

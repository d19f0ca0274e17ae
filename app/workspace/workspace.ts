import type { GitHistory } from "../git/history.ts";

export interface DirectoryEntry {
  name: string;
  kind: "file" | "directory" | "link";
}

/** Read-only file system access for a command's working directory. Relative paths resolve against `root`. */
export interface Workspace {
  /** The directory's real path, with forward slashes. */
  root: string;
  /** Whether `path`, which need not exist, resolves to `root` or to a path below it. */
  contains(path: string): boolean;
  /** Returns `path` with its links resolved, in the format of `root`, or undefined if that fails. */
  resolve(path: string): string | undefined;
  exists(path: string): boolean;
  /** Returns undefined unless `path` is a readable directory. */
  list(path: string): DirectoryEntry[] | undefined;
  /** Returns one character for each byte, or undefined unless `path` is a readable regular file within the size limit. */
  read(path: string): string | undefined;
  /** Like `read`, for the first `length` bytes of a file of any size. */
  readStart(path: string, length: number): string | undefined;
  /** Opens the repository whose working tree is at `rootPath`. Throws if it is invalid or its index is unreadable. */
  openGitHistory(rootPath: string, isExpired: () => boolean): GitHistory;
}

/** Returns a view of `workspace` whose `read` decodes UTF-8. */
export function createTextReader(workspace: Workspace): Pick<Workspace, "exists" | "read"> {
  return {
    exists: (path) => workspace.exists(path),
    read(path) {
      const bytes = workspace.read(path);
      return bytes && Buffer.from(bytes, "latin1").toString();
    },
  };
}

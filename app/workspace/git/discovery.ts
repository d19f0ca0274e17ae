import { getParentPath, toAbsolutePath } from "../../text/paths.ts";
import type { Disk } from "../disk.ts";

/** The part of a disk that discovery needs. The main thread provides it from asynchronous reads. */
export type DiscoveryDisk = Pick<Disk, "exists" | "readText">;

export interface GitDirectories {
  /** The git directory of this working tree. */
  gitDirectory: string;
  /** The directory that all working trees of the repository share. */
  commonDirectory: string;
}

/**
 * Returns the nearest of `directory` and its ancestors below `ceiling` that git could treat as a repository: one with
 * `.git`, or a bare one.
 */
export function findRepositoryRoot(directory: string, disk: DiscoveryDisk, ceiling = ""): string | undefined {
  for (let path = directory; path.includes("/") && path.length > ceiling.length; path = getParentPath(path))
    if (disk.exists(`${path}/.git`) || disk.readText(`${path}/HEAD`) !== undefined) return path;
  return undefined;
}

/** Returns undefined if the repository at `rootPath` is bare or invalid. */
export function findGitDirectories(rootPath: string, disk: DiscoveryDisk): GitDirectories | undefined {
  const gitDirectoryLink = /^gitdir: (.*)/.exec(disk.readText(`${rootPath}/.git`) ?? "")?.[1];
  const gitDirectory = toAbsolutePath(rootPath, gitDirectoryLink ?? ".git");
  const commonDirectory = toAbsolutePath(
    gitDirectory,
    disk.readText(`${gitDirectory}/commondir`)?.trim() ?? ".",
  );
  // Git skips a `.git` that lacks any of these, and would use another repository.
  const isValid =
    /^(?:ref: refs\/|[\da-f]{40})/.test(disk.readText(`${gitDirectory}/HEAD`) ?? "") &&
    ["objects", "refs"].every((name) => disk.exists(`${commonDirectory}/${name}`));
  return isValid ? { gitDirectory, commonDirectory } : undefined;
}

/** Returns the real path of the linked working tree that `gitDirectory` points back to. */
export function findLinkedWorktree(gitDirectory: string, disk: Disk): string | undefined {
  const path = /^(.*)\/\.git\s*$/.exec(disk.readText(`${gitDirectory}/gitdir`) ?? "")?.[1];
  return path === undefined ? undefined : disk.resolvePath(toAbsolutePath(gitDirectory, path));
}

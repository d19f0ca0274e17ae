import { getParentPath, isWithin } from "../text/paths.ts";
import {
  findGitDirectories,
  findLinkedWorktree,
  findRepositoryRoot,
  type GitDirectories,
} from "./git/discovery.ts";
import type { Workspace } from "./workspace.ts";

export interface Project {
  /** The real path of the working directory. */
  directory: string;
  /** The root of the enclosing working tree, or else `directory`. */
  root: string;
  /** The real path of the common git directory. Unset unless that repository confirms `root` as its working tree. */
  repositoryId?: string;
}

/** Returns the project of `workspace.root`. A repository at `home` or above it is not a project. */
export function locateProject(workspace: Workspace, home: string): Project {
  const directory = workspace.root;
  const root = findRepositoryRoot(directory, workspace.disk);
  const directories =
    root && !containsHome(root, workspace, home) && findGitDirectories(root, workspace.disk);
  if (!directories) return { directory, root: directory };
  const repositoryId = findRepositoryId(root, directories, workspace);
  return { directory, root, ...(repositoryId !== undefined && { repositoryId }) };
}

/** Whether the real path `directory` is a file system root, `home` or an ancestor of `home`. */
export function containsHome(directory: string, workspace: Workspace, home: string): boolean {
  if (/^(?:[a-z]:)?\/?$/i.test(directory)) return true;
  return [home, workspace.resolve(home) ?? home].some((path) => isWithin(path, directory));
}

/** Anyone can write a `.git` file that points to a repository, so the repository must point back to `root`. */
function findRepositoryId(
  root: string,
  directories: GitDirectories,
  { disk, home }: Workspace,
): string | undefined {
  const gitDirectory = disk.resolvePath(directories.gitDirectory);
  const commonDirectory = disk.resolvePath(directories.commonDirectory);
  if (gitDirectory === undefined || commonDirectory === undefined) return undefined;
  if (commonDirectory === `${root}/.git`) return commonDirectory;
  if (gitDirectory !== commonDirectory) {
    const isListed = getParentPath(gitDirectory) === `${commonDirectory}/worktrees`;
    return isListed && findLinkedWorktree(gitDirectory, disk) === root ? commonDirectory : undefined;
  }
  // A submodule's git directory names its working tree in `core.worktree`, which `findRepository` has checked.
  const repository = disk.findRepository(root, home);
  return typeof repository === "object" && repository.getLocalValue("core.worktree")
    ? commonDirectory
    : undefined;
}

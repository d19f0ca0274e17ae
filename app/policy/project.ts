import { normalizePath } from "../analysis/paths/path-normalization.ts";
import {
  findGitDirectories,
  findLinkedWorktree,
  findRepositoryRoot,
  type GitDirectories,
} from "../workspace/git/discovery.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { getParentPath, isWithin } from "../text/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Directories too broad to be a project, in the format of `normalizePath`. */
const NON_PROJECT_PATH_PATTERN = /^(?:\/[^/]*|~(?:\/\.config|\/\.local(?:\/share)?|\/library)?)$/;
const CONTAINER_PROJECT_PATTERN = /^\/(?:app|code|project|repo|src|work|workspace|testbed)$/;
const SESSION_RECORD_BYTES = 16 * 1024;
/** The first `cwd` of the first line, as a valid JSON string. The rest of the line may be too long to read. */
const SESSION_CWD_PATTERN = /^.*?"cwd":\s*("(?:[^"\\\p{Cc}]|\\["\\/])*")/u;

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

/**
 * Returns the directory inside which smart mode may read: the project of the session's directory or, if `request.cwd`
 * is in another working tree of that repository, that working tree. Returns undefined if `request.cwd` is in neither.
 */
export function getSmartModeRoot(
  request: ApprovalRequest,
  openWorkspace: (directory: string) => Workspace | undefined,
  home: string,
): string | undefined {
  const workspace = request.cwd ? openWorkspace(request.cwd) : undefined;
  const sessionDirectory = workspace && getSessionDirectory(request, workspace);
  const sessionWorkspace = sessionDirectory ? openWorkspace(sessionDirectory) : undefined;
  if (!workspace || !sessionWorkspace) return undefined;
  const isProject = (path: string): boolean =>
    !containsHome(path, workspace, home) && isProjectPath(path, workspace.resolve(home) ?? home);

  const session = locateProject(sessionWorkspace, home);
  const sessionRoot = [session.root, session.directory].find(isProject);
  if (sessionRoot === undefined) return undefined;
  if (isWithin(workspace.root, sessionRoot)) return sessionRoot;
  const { root, repositoryId } = locateProject(workspace, home);
  const isSameRepository = repositoryId !== undefined && repositoryId === session.repositoryId;
  return isSameRepository && isProject(root) ? root : undefined;
}

/** Returns undefined or an empty string if the directory is unknown. */
function getSessionDirectory(
  { cwd, sessionDirectory, hook }: ApprovalRequest,
  workspace: Workspace,
): string | undefined {
  const recordPath = hook?.sessionRecordPath;
  const isAbsent = (path: string): boolean =>
    workspace.resolve(path) !== undefined && !workspace.disk.exists(path);
  if (recordPath === undefined || isAbsent(recordPath)) return sessionDirectory ?? cwd;
  const text = Buffer.from(
    workspace.disk.readStart(recordPath, SESSION_RECORD_BYTES) ?? "",
    "latin1",
  ).toString();
  const literal = SESSION_CWD_PATTERN.exec(text)?.[1];
  return literal && (JSON.parse(literal) as string);
}

/** Whether the name of `path` permits it to be a project. It does not read the disk. */
export function isProjectPath(path: string, home?: string): boolean {
  const normalizedPath = normalizePath(path, { home });
  return !NON_PROJECT_PATH_PATTERN.test(normalizedPath) || CONTAINER_PROJECT_PATTERN.test(normalizedPath);
}

/** Whether the real path `directory` is a file system root, `home` or an ancestor of `home`. */
function containsHome(directory: string, workspace: Workspace, home: string): boolean {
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

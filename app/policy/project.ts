import { normalizePath } from "../analysis/paths/path-normalization.ts";
import { findGitDirectories, findRepositoryRoot, type GitFileReader } from "../git/discovery.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { getParentPath, isWithin, toAbsolutePath } from "../text/paths.ts";
import { createTextReader, type Workspace } from "../workspace/workspace.ts";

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
  const reader = createTextReader(workspace);
  const root = findRepositoryRoot(directory, reader);
  if (root === undefined || containsHome(root, workspace, home) || !findGitDirectories(root, reader))
    return { directory, root: directory };
  const repositoryId = findRepositoryId(root, workspace, reader);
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
    workspace.resolve(path) !== undefined && !workspace.exists(path);
  if (recordPath === undefined || isAbsent(recordPath)) return sessionDirectory ?? cwd;
  const text = Buffer.from(workspace.readStart(recordPath, SESSION_RECORD_BYTES) ?? "", "latin1").toString();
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
function findRepositoryId(root: string, workspace: Workspace, reader: GitFileReader): string | undefined {
  const directories = findGitDirectories(root, reader);
  const gitDirectory = directories && workspace.resolve(directories.gitDirectory);
  const commonDirectory = directories && workspace.resolve(directories.commonDirectory);
  if (gitDirectory === undefined || commonDirectory === undefined) return undefined;
  if (commonDirectory === `${root}/.git`) return commonDirectory;

  let backLink: string | undefined;
  if (gitDirectory === commonDirectory) {
    // A submodule's git directory names its working tree in `core.worktree`.
    backLink = /^\s*worktree = (.*)$/m.exec(reader.read(`${gitDirectory}/config`) ?? "")?.[1];
  } else if (getParentPath(gitDirectory) === `${commonDirectory}/worktrees`) {
    backLink = /^(.*)\/\.git\s*$/.exec(reader.read(`${gitDirectory}/gitdir`) ?? "")?.[1];
  }
  const isListed =
    backLink !== undefined && workspace.resolve(toAbsolutePath(gitDirectory, backLink)) === root;
  return isListed ? commonDirectory : undefined;
}

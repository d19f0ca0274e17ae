import { normalizePath } from "../analysis/paths/path-normalization.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { isWithin } from "../text/paths.ts";
import { containsHome, locateProject } from "../workspace/project.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Directories too broad to be a project, in the format of `normalizePath`. */
const NON_PROJECT_PATH_PATTERN = /^(?:\/[^/]*|~(?:\/\.config|\/\.local(?:\/share)?|\/library)?)$/;
const CONTAINER_PROJECT_PATTERN = /^\/(?:app|code|project|repo|src|work|workspace|testbed)$/;
const SESSION_RECORD_BYTES = 16 * 1024;
/** The first `cwd` of the first line, as a valid JSON string. The rest of the line may be too long to read. */
const SESSION_CWD_PATTERN = /^.*?"cwd":\s*("(?:[^"\\\p{Cc}]|\\["\\/])*")/u;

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

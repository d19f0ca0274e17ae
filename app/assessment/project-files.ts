import { isCredentialPath } from "../analysis/paths/credential-files.ts";
import { isWithin } from "../text/paths.ts";
import type { RequestWorkspace } from "../workspace/disk.ts";

/** Whether `path` leads to a file in the request's directory or its repository, and is not a credential file. */
export function isProjectFile({ disk, cwd, home }: RequestWorkspace, path: string | undefined): boolean {
  const realPath = path && disk.resolvePath(path);
  const directory = disk.resolvePath(cwd);
  if (!realPath || !directory || [path, realPath].some(isCredentialPath)) return false;
  const realHome = disk.resolvePath(home) ?? home;
  const isWithinProject = (root: string): boolean => isWithin(realPath, root) && !isWithin(realHome, root);
  if (isWithinProject(directory)) return true;
  const repository = disk.findRepository(directory, home);
  return typeof repository === "object" && isWithinProject(repository.rootPath);
}

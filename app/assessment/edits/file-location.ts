import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { assessPath } from "../../analysis/paths/path-rules.ts";
import type { RequestWorkspace } from "../../workspace/disk.ts";
import { normalizeSeparators } from "../../workspace/real-path.ts";

export interface FileLocation {
  /** The path in the request. */
  path: string;
  /** `path` relative to the working directory, if it is inside that and that is an ordinary one. */
  shortPath: string;
  /** The file that a write changes. Undefined if `path` cannot be resolved to one file. */
  realPath: string | undefined;
  /** The directory entry that a deletion removes. It differs from `realPath` for a symbolic link. */
  entryPath: string | undefined;
  /** `path` is a symbolic link or lies under one, other than the working directory and its ancestors. */
  isLinked: boolean;
}

export function locateFile({ disk, cwd, home }: RequestWorkspace, path: string): FileLocation {
  const expandedPath = path.startsWith("~/") ? home + path.slice(1) : path;
  const absolutePath = resolve(cwd, expandedPath);
  const relativePath = relative(cwd, absolutePath);
  const isInside = relativePath !== "" && relativePath.split(sep)[0] !== ".." && !isAbsolute(relativePath);
  const hasParentSegment = path.split(/[\\/]/).includes("..");
  // A model can choose the working directory, and `config` would not show that it is in `~/.ssh`.
  const isOrdinaryDirectory = assessPath(`${cwd}/file`, "write", { home }).length === 0;
  const shortPath = isInside && isOrdinaryDirectory && !hasParentSegment ? relativePath : path;

  // The kernel follows the link in `link/..`, whereas an agent that normalizes the path first does not.
  const realPath = disk.resolvePath(isAbsolute(expandedPath) ? expandedPath : cwd + sep + expandedPath);
  if (realPath === undefined || (hasParentSegment && realPath !== disk.resolvePath(absolutePath)))
    return { path, shortPath, realPath: undefined, entryPath: undefined, isLinked: false };

  const isLink = disk.getStatus(absolutePath)?.kind === "link";
  const resolveChild = (directory: string, name: string): string =>
    normalizeSeparators(join(disk.resolvePath(directory) ?? directory, name));
  const unlinkedPath = isInside ? resolveChild(cwd, relativePath) : normalizeSeparators(absolutePath);
  return {
    path,
    shortPath,
    realPath,
    entryPath: isLink ? resolveChild(dirname(absolutePath), basename(absolutePath)) : realPath,
    isLinked: isLink || realPath.toLowerCase() !== unlinkedPath.toLowerCase(),
  };
}

/** Lists every file that `path` may denote, for a path that `locateFile` could not resolve to one. */
export function listPossibleTargets({ disk, cwd }: RequestWorkspace, path: string): string[] {
  const candidates = [isAbsolute(path) ? path : cwd + sep + path, resolve(cwd, path)];
  return candidates.flatMap((candidate) => disk.resolvePath(candidate) ?? []);
}

import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { isAbsolute, sep } from "node:path";
import { tryRead } from "../text/errors.ts";
import { readRange } from "./git/git-files.ts";
import { openGitHistory } from "./git/local-history.ts";
import { normalizeSeparators, resolveRealPath } from "./real-path.ts";
import type { DirectoryEntry, Workspace } from "./workspace.ts";

const MAX_FILE_BYTES = 8 * 1024 * 1024;

/** Returns a workspace on the real file system, or undefined unless `cwd` is an existing directory's absolute path. */
export function openWorkspace(cwd: string): Workspace | undefined {
  const root = tryRead(() =>
    isAbsolute(cwd) && statSync(cwd).isDirectory() ? resolveRealPath(cwd, cwd) : undefined,
  );
  if (root === undefined) return undefined;
  const rootPrefix = root.endsWith(sep) ? root : root + sep;
  const accessRealPath = <Result>(path: string, callback: (realPath: string) => Result): Result | undefined =>
    tryRead(() => {
      const realPath = resolveRealPath(root, path);
      return realPath === undefined ? undefined : callback(realPath);
    });
  return {
    root: normalizeSeparators(root),
    contains: (path) =>
      accessRealPath(path, (realPath) => realPath === root || realPath.startsWith(rootPrefix)) ?? false,
    resolve: (path) => accessRealPath(path, normalizeSeparators),
    exists: (path) => accessRealPath(path, existsSync) ?? false,
    list: (path) =>
      accessRealPath(path, (realPath) =>
        readdirSync(realPath, { withFileTypes: true }).map(toDirectoryEntry),
      ),
    read: (path) => accessRealPath(path, readSmallFile),
    readStart: (path, length) =>
      accessRealPath(path, (realPath) => readRange(realPath, 0, length).toString("latin1")),
    openGitHistory,
  };
}

function readSmallFile(path: string): string | undefined {
  const stats = statSync(path);
  return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path, "latin1") : undefined;
}

export function toDirectoryEntry(entry: Dirent): DirectoryEntry {
  return {
    name: entry.name,
    kind: entry.isSymbolicLink() ? "link" : entry.isDirectory() ? "directory" : "file",
  };
}

import { isAbsolute } from "node:path";
import { toAbsolutePath } from "../text/paths.ts";
import type { Disk } from "./disk.ts";
import { readBytes } from "./git/git-files.ts";
import { openGitHistory } from "./git/local-history.ts";
import { openLocalDisk } from "./local-disk.ts";
import type { Workspace } from "./workspace.ts";

const MAX_FILE_BYTES = 8 * 1024 * 1024;

/** Returns undefined unless `cwd` is an existing directory's absolute path. Without `disk`, each read is a new one. */
export function openWorkspace(cwd: string, disk?: Disk): Workspace | undefined {
  const getDisk = (): Disk => disk ?? openLocalDisk(Infinity);
  const root = isAbsolute(cwd) ? getDisk().resolvePath(cwd) : undefined;
  if (root === undefined || getDisk().getStatus(root)?.kind !== "directory") return undefined;
  const resolve = (path: string): string | undefined => getDisk().resolvePath(toAbsolutePath(root, path));
  return {
    root,
    contains: (path) => `${resolve(path)}/`.startsWith(root.replace(/\/?$/, "/")),
    resolve,
    exists: (path) => getDisk().getStatus(resolve(path) ?? "") !== undefined,
    list: (path) => getDisk().listDirectory(toAbsolutePath(root, path), Infinity)?.entries,
    read: (path) => readBytes(getDisk(), toAbsolutePath(root, path), MAX_FILE_BYTES)?.toString("latin1"),
    readStart: (path, length) => getDisk().readStart(toAbsolutePath(root, path), length),
    openGitHistory: (rootPath, isExpired) => openGitHistory(getDisk(), rootPath, isExpired),
  };
}

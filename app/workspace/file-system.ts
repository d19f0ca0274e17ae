import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { isWithin } from "../text/paths.ts";
import { openLocalDisk } from "./local-disk.ts";
import type { Workspace } from "./workspace.ts";

/** Returns undefined unless `directory` is an existing directory's absolute path. */
export function openWorkspace(
  directory: string,
  disk = openLocalDisk(),
  home = homedir(),
): Workspace | undefined {
  const root = disk.resolvePath(directory);
  if (root === undefined || !disk.isDirectory(root)) return undefined;
  const resolve = (path: string): string | undefined =>
    disk.resolvePath(isAbsolute(path) ? path : `${root}/${path}`);
  return {
    disk,
    home,
    root,
    resolve,
    contains(path) {
      const realPath = resolve(path);
      return realPath !== undefined && isWithin(realPath, root.replace(/\/$/, ""));
    },
  };
}

import { isAbsolute } from "node:path";
import type { ApprovalRequest } from "../protocol/request.ts";
import type { FileStatus, RequestWorkspace } from "../workspace/disk.ts";
import { getStatusKey } from "../workspace/git/index-cache.ts";
import { openLocalDisk } from "../workspace/local-disk.ts";

/** A real path that an agent session created, and its `getCreationKey` after the last call that changed it. */
export type SessionFile = [path: string, statusKey: string];

/** Changes with each write to a file. That of a directory changes only if it is replaced. */
export function getCreationKey(status: Omit<FileStatus, "isExecutable" | "isSettled">): string {
  return status.kind === "directory" ? `directory ${status.createdAt}` : getStatusKey(status);
}

/** Whether the disk may be read for `request`. It never is for a remote one, whose paths are on another machine. */
export function hasLocalDirectory({ remote, cwd, hook }: ApprovalRequest): boolean {
  return !remote && !hook?.unknownDirectory && cwd !== undefined && isAbsolute(cwd);
}

/** Returns undefined unless `hasLocalDirectory`. Reads block, so the app must not call it on its main thread. */
export function openRequestWorkspace(
  request: ApprovalRequest,
  home: string,
  sessionFiles: readonly SessionFile[],
  disk = openLocalDisk(),
): RequestWorkspace | undefined {
  if (!hasLocalDirectory(request)) return undefined;
  const statusKeys = new Map(sessionFiles);
  const isUnchanged = (path: string): boolean => {
    const status = statusKeys.has(path) ? disk.getStatus(path) : undefined;
    return status !== undefined && getCreationKey(status) === statusKeys.get(path);
  };
  return { disk, cwd: request.cwd!, home, sessionPaths: { has: isUnchanged } };
}

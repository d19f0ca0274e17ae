import { isAbsolute } from "node:path";
import type { ApprovalRequest } from "../protocol/request.ts";
import type { RequestWorkspace } from "../workspace/disk.ts";
import { openLocalDisk } from "../workspace/local-disk.ts";

/** Whether the disk may be read for `request`. It never is for a remote one, whose paths are on another machine. */
export function hasLocalDirectory({ remote, cwd, hook }: ApprovalRequest): boolean {
  return !remote && !hook?.unknownDirectory && cwd !== undefined && isAbsolute(cwd);
}

/** Returns undefined unless `hasLocalDirectory`. Reads block, so the app must not call it on its main thread. */
export function openRequestWorkspace(
  request: ApprovalRequest,
  home: string,
  sessionPaths: readonly string[],
  disk = openLocalDisk(),
): RequestWorkspace | undefined {
  if (!hasLocalDirectory(request)) return undefined;
  return { disk, cwd: request.cwd!, home, sessionPaths: new Set(sessionPaths) };
}

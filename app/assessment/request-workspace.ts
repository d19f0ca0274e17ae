import { isAbsolute } from "node:path";
import type { ApprovalRequest } from "../protocol/request.ts";
import type { RequestWorkspace } from "../workspace/disk.ts";
import { openLocalDisk } from "../workspace/local-disk.ts";

/** After this time, each further read fails, and the assessment says what was not read. */
const DISK_TIMEOUT_MS = 3000;

/** Whether the disk may be read for `request`. It never is for a remote one, whose paths are on another machine. */
export function hasLocalDirectory({ remote, cwd, hook }: ApprovalRequest): boolean {
  return !remote && !hook?.unknownDirectory && cwd !== undefined && isAbsolute(cwd);
}

/** Returns undefined unless `hasLocalDirectory`. Reads block, so the app must not call it on its main thread. */
export function openRequestWorkspace(
  request: ApprovalRequest,
  home: string,
  sessionPaths: readonly string[],
): RequestWorkspace | undefined {
  if (!hasLocalDirectory(request)) return undefined;
  return {
    disk: openLocalDisk(DISK_TIMEOUT_MS),
    cwd: request.cwd!,
    home,
    sessionPaths: new Set(sessionPaths),
  };
}

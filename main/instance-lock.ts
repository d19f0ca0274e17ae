import { mkdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { app } from "electron";
import { hasErrorCode, isSystemError } from "../app/text/errors.ts";

/** Reacquires the single-instance lock if it was deleted with the profile. False if another instance holds it. */
export function restoreInstanceLock(): boolean {
  // On Windows the lock is not a file that can be deleted.
  if (process.platform === "win32") return true;
  const profile = app.getPath("userData");
  const ownerPid = readOwnerPid(profile);
  if (ownerPid === process.pid) return true;
  if (ownerPid !== undefined && isProcessRunning(ownerPid)) return false;
  mkdirSync(profile, { recursive: true });
  app.releaseSingleInstanceLock();
  return app.requestSingleInstanceLock();
}

/** Chromium's lock is a symbolic link to `HOSTNAME-PID`. */
function readOwnerPid(profile: string): number | undefined {
  try {
    return Number(readlinkSync(join(profile, "SingletonLock")).split("-").at(-1));
  } catch (error) {
    if (!isSystemError(error)) throw error;
    return undefined;
  }
}

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    if (!(isSystemError(error) || hasErrorCode(error, "ERR_INVALID_ARG_TYPE"))) throw error;
    return false;
  }
}

import { execFile } from "node:child_process";
import { powerMonitor } from "electron";

const LOGIND = "org.freedesktop.login1";
/** `auto` is the caller's session or, outside one, the user's graphical session. */
const LOCKED_HINT_ARGS = [
  "get-property",
  LOGIND,
  "/org/freedesktop/login1/session/auto",
  `${LOGIND}.Session`,
  "LockedHint",
];
const QUERY_TIMEOUT_MS = 2000;

/** Resolves to false if the state is unknown. On Linux Electron does not report it, so logind is asked. */
export function isScreenLocked(): Promise<boolean> {
  if (process.platform !== "linux") return Promise.resolve(powerMonitor.getSystemIdleState(60) === "locked");
  return new Promise((resolve) => {
    execFile("busctl", LOCKED_HINT_ARGS, { timeout: QUERY_TIMEOUT_MS }, (_error, output) =>
      resolve(output.trim() === "b true"),
    );
  });
}

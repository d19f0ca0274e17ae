import { join } from "node:path";

/** What programs need in order to start. None names a user's settings or holds a credential. */
const SYSTEM_VARIABLE_PATTERN = /^(?:PATH|PATHEXT|TMPDIR|TE?MP|SystemRoot|ComSpec|windir)$/i;

/**
 * Returns an environment in which every per-user directory is below `homeDirectory`. It has only the system variables
 * of this process, and those whose name matches `inheritedPattern`.
 * @param {string} homeDirectory
 * @param {RegExp} inheritedPattern
 * @returns {NodeJS.ProcessEnv}
 */
export function createIsolatedEnvironment(homeDirectory, inheritedPattern) {
  const inheritedEntries = Object.entries(process.env).filter(
    ([name]) => SYSTEM_VARIABLE_PATTERN.test(name) || inheritedPattern.test(name),
  );
  const windowsDirectories = {
    USERPROFILE: homeDirectory,
    APPDATA: join(homeDirectory, "AppData", "Roaming"),
    LOCALAPPDATA: join(homeDirectory, "AppData", "Local"),
  };
  return {
    ...Object.fromEntries(inheritedEntries),
    ...(process.platform === "win32" && windowsDirectories),
    HOME: homeDirectory,
  };
}

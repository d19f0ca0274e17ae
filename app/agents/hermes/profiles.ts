// Mirrors `_apply_profile_override` in Hermes's hermes_cli/main.py.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isSystemError } from "../../text/errors.ts";

const PROFILE_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** A `HERMES_HOME` that names a profile directory overrides the `active_profile` file. */
function isProfileDirectory(directory: string): boolean {
  return basename(dirname(directory)) === "profiles";
}

function readActiveProfileName(rootDirectory: string): string {
  try {
    return readFileSync(join(rootDirectory, "active_profile"), "utf8").trim().toLowerCase();
  } catch (error) {
    if (!isSystemError(error)) throw error;
    return "default";
  }
}

/** Returns the directory from which a plain `hermes` command loads its settings and plugins. */
export function getActiveProfileDirectory(rootDirectory: string): string {
  const name = isProfileDirectory(rootDirectory) ? "default" : readActiveProfileName(rootDirectory);
  const directory = join(rootDirectory, "profiles", name);
  return name !== "default" && PROFILE_NAME.test(name) && existsSync(directory) ? directory : rootDirectory;
}

/** Returns the directory of every profile, the default one included. */
export function listProfileDirectories(rootDirectory: string): string[] {
  if (isProfileDirectory(rootDirectory)) return [rootDirectory];
  try {
    const names = readdirSync(join(rootDirectory, "profiles")).filter((name) => PROFILE_NAME.test(name));
    return [rootDirectory, ...names.map((name) => join(rootDirectory, "profiles", name))];
  } catch (error) {
    if (!isSystemError(error)) throw error;
    return [rootDirectory];
  }
}

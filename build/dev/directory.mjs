/** `.dev/` is a second copy of the package, with its own bundles and its own home directory. */
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { resetDistDirectory } from "../dist-directory.mjs";
import { createIsolatedEnvironment } from "../isolated-environment.mjs";
import { ROOT } from "../run.mjs";

export const DEV_DIRECTORY = join(ROOT, ".dev");
export const DEV_DIST_DIRECTORY = join(DEV_DIRECTORY, "dist");
export const DEV_CLI_PATH = join(DEV_DIRECTORY, manifest.bin.plainsight);
const HOME_DIRECTORY = join(DEV_DIRECTORY, "home");

/** What connects a program to the desktop session and the terminal. */
const SESSION_VARIABLE_PATTERN =
  /^(?:(?:WAYLAND_)?DISPLAY|DBUS_SESSION_BUS_ADDRESS|XDG_(?:RUNTIME_DIR|SESSION_TYPE|CURRENT_DESKTOP|DATA_DIRS)|LANG|LC_\w+|(?:COLOR)?TERM|ELECTRON_OVERRIDE_DIST_PATH)$/;

/** Removes the bundles of the last run, and keeps its data. */
export function prepareDevDirectory() {
  resetDistDirectory(DEV_DIST_DIRECTORY);
  mkdirSync(HOME_DIRECTORY, { recursive: true });
  const main = relative(DEV_DIRECTORY, join(import.meta.dirname, "entry.cjs"));
  // The keychain entry and the login item are named after `productName`.
  const devManifest = { ...manifest, productName: `${manifest.productName} Dev`, main };
  writeFileSync(join(DEV_DIRECTORY, "package.json"), JSON.stringify(devManifest));
}

/** @returns {NodeJS.ProcessEnv} */
export function createDevEnvironment() {
  return {
    ...createIsolatedEnvironment(HOME_DIRECTORY, SESSION_VARIABLE_PATTERN),
    // Shorter than the default, since a socket's path is limited to about 100 bytes.
    PLAINSIGHT_HOME: join(DEV_DIRECTORY, "data"),
    // X11 clients otherwise look for the server's cookie in `HOME`.
    XAUTHORITY: process.env.XAUTHORITY ?? join(homedir(), ".Xauthority"),
  };
}

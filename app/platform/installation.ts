import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };

export const VERSION = manifest.version;

/** Returns the directory of `package.json`. This file and its bundles are all two levels below it. */
export function getPackageDirectory(): string {
  return join(import.meta.dirname, "..", "..");
}

/** A packaged app carries its own Electron, and runs the CLI in it. */
export function isPackaged(): boolean {
  return getPackageDirectory().endsWith("app.asar");
}

/** Returns the argv that starts the `plainsight` command from anywhere. */
export function getCliCommand(): string[] {
  if (isPackaged()) {
    return [
      join(
        getPackageDirectory(),
        "..",
        "bin",
        process.platform === "win32" ? "plainsight.cmd" : "plainsight",
      ),
    ];
  }
  return [
    process.versions.electron ? "node" : process.execPath,
    join(getPackageDirectory(), manifest.bin.plainsight),
  ];
}

/** Returns Electron's arguments. Chromium refuses to run as root with its sandbox on. */
export function getAppArguments(): string[] {
  const app = getAppImagePath() ? ["--start-app"] : isPackaged() ? [] : [getPackageDirectory()];
  return [...app, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
}

/** The program of a running or packaged app. An AppImage is mounted at a new path each time. */
export function getAppProgram(): string {
  return getAppImagePath() || process.execPath;
}

/** Returns the path of the running AppImage. Ignores variables inherited from another AppImage, such as an editor. */
function getAppImagePath(): string | undefined {
  const { APPIMAGE, APPDIR } = process.env;
  const isOwnAppImage = APPDIR && existsSync(APPDIR) && realpathSync(APPDIR) === dirname(process.execPath);
  return isOwnAppImage ? APPIMAGE : undefined;
}

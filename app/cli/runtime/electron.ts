import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { getPackageDirectory } from "../../platform/installation.ts";
import { hasErrorCode } from "../../text/errors.ts";
import { FALLBACK_ELECTRON_VERSION, installFromCondaForge } from "./conda-forge.ts";

const EXECUTABLES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "Electron.app/Contents/MacOS/Electron",
  win32: "electron.exe",
};
const EXECUTABLE = EXECUTABLES[process.platform] ?? "electron";

/** The path of Electron: the user's override, else the official download, else conda-forge's build. */
export function obtainElectron(): string {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (override) {
    if (existsSync(join(override, EXECUTABLE))) return resolve(override, EXECUTABLE);
    throw new Error(`ELECTRON_OVERRIDE_DIST_PATH is set, but there is no ${EXECUTABLE} in ${override}.`);
  }
  const packageDirectory = findElectronPackage();
  const dist = join(packageDirectory, "dist");
  const marker = join(packageDirectory, "path.txt");
  // The marker is written last, by the official installer too, so an interrupted install is repeated.
  if (existsSync(marker) && existsSync(join(dist, EXECUTABLE))) return join(dist, EXECUTABLE);

  const { version } = JSON.parse(readFileSync(join(packageDirectory, "package.json"), "utf8")) as {
    version: string;
  };
  process.stderr.write(`Downloading Electron ${version}…\n`);
  const officialInstall = spawnSync(process.execPath, [join(packageDirectory, "install.js")], {
    encoding: "utf8",
  });
  if (officialInstall.status !== 0) {
    const cause = officialInstall.stderr.trim().split("\n")[0];
    process.stderr.write(
      `That failed (${cause}). Using Electron ${FALLBACK_ELECTRON_VERSION} from conda-forge instead.\n`,
    );
    installFromCondaForge(dist);
    writeFileSync(marker, EXECUTABLE);
  }
  return join(dist, EXECUTABLE);
}

function findElectronPackage(): string {
  try {
    return dirname(
      createRequire(join(getPackageDirectory(), "package.json")).resolve("electron/package.json"),
    );
  } catch (error) {
    if (!hasErrorCode(error, "MODULE_NOT_FOUND")) throw error;
    throw new Error("The app needs the electron package beside it. Install it with: npm install electron@45");
  }
}

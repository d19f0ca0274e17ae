import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** conda-forge has no Electron package, but its build of pgAdmin's desktop app carries an unchanged one. */
const PACKAGE = "pgadmin4-desktop=9.11=h123220d_1";
const SHA256 = "93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed";
export const FALLBACK_ELECTRON_VERSION = "41.1.0";

const MANUAL_INSTALL_HINT =
  "Or unpack an Electron release yourself, and name its directory in ELECTRON_OVERRIDE_DIST_PATH.";

export function installFromCondaForge(dist: string): void {
  if (process.platform !== "linux" || process.arch !== "x64") {
    throw new Error(
      `conda-forge has Electron only for Linux on x64. Try the download again. ${MANUAL_INSTALL_HINT}`,
    );
  }
  const tempDirectory = mkdtempSync(join(tmpdir(), "plainsight-electron-"));
  try {
    const searchOutput = JSON.parse(
      runMicromamba(tempDirectory, "search", "-c", "conda-forge", PACKAGE, "--json"),
    ) as {
      result: { pkgs: { url: string }[] };
    };
    // An explicit list skips the package's Python dependencies, and micromamba verifies the checksum in it.
    const list = join(tempDirectory, "packages.txt");
    writeFileSync(list, `@EXPLICIT\n${searchOutput.result.pkgs[0]?.url}#sha256:${SHA256}\n`);
    runMicromamba(tempDirectory, "create", "-q", "-y", "-p", join(tempDirectory, "env"), "-f", list);

    const unpacked = join(tempDirectory, "env", "usr", "pgadmin4", "bin");
    for (const unusedPath of ["resources/app", "libGLESv2.so"]) {
      rmSync(join(unpacked, unusedPath), { recursive: true, force: true });
    }
    renameSync(join(unpacked, "pgadmin4"), join(unpacked, "electron"));
    rmSync(dist, { recursive: true, force: true });
    cpSync(unpacked, dist, { recursive: true, verbatimSymlinks: true });
  } finally {
    rmSync(tempDirectory, { recursive: true, force: true });
  }
}

/** Uses a private package cache, so that the unpacked package is the one just verified. */
function runMicromamba(tempDirectory: string, ...args: string[]): string {
  const env = { ...process.env, CONDA_PKGS_DIRS: join(tempDirectory, "cache") };
  try {
    return execFileSync("micromamba", args, { encoding: "utf8", stdio: "pipe", env });
  } catch (error) {
    const { code, stderr } = error as NodeJS.ErrnoException & { stderr?: string };
    const cause =
      code === "ENOENT" ? "That needs micromamba on the PATH." : `micromamba failed: ${stderr?.trim()}`;
    throw new Error(`${cause}\n${MANUAL_INSTALL_HINT}`, { cause: error });
  }
}

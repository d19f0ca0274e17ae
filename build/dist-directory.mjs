import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./run.mjs";

/**
 * Empties `distDirectory`, and copies into it the files that no bundle produces.
 * @param {string} distDirectory
 */
export function resetDistDirectory(distDirectory) {
  rmSync(distDirectory, { recursive: true, force: true });
  cpSync(join(ROOT, "build", "icons", "runtime"), join(distDirectory, "icons"), { recursive: true });
}

/** All that a fresh clone needs. This file and those it imports use nothing but Node. */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { writeAppCodeCaches } from "./code-cache.mjs";
import { ROOT, runCommand } from "./run.mjs";
import { ensureSystemPackages } from "./system-packages.mjs";

/**
 * Installs, builds and obtains Electron. Returns its path, and the app's own code for starting it.
 * @param {Parameters<typeof ensureSystemPackages>[0]} purposes
 */
export function setUp(purposes) {
  ensureSystemPackages(purposes);
  installDependencies();
  runCommand([process.execPath, "build/build.mjs"]);
  /** @type {typeof import("../app/cli/runtime/app-command.ts")} */
  const runtime = createRequire(import.meta.url)(join(ROOT, "dist", "cli", "runtime.cjs"));
  const electron = callOrExit(runtime.obtainElectron);
  writeAppCodeCaches(electron);
  return {
    electron,
    getAppCommand: () => callOrExit(runtime.getAppCommand),
  };
}

function installDependencies() {
  const stamp = join(ROOT, "node_modules", ".installed-from");
  const lock = createHash("sha256")
    .update(readFileSync(join(ROOT, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  console.error("Installing dependencies…");
  // In place, unlike `npm ci`, which would delete an Electron that has already been downloaded.
  runCommand([
    "npm",
    "install",
    "--no-save",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  ]);
  writeFileSync(stamp, lock);
}

/**
 * @template Value
 * @param {() => Value} operation
 */
function callOrExit(operation) {
  try {
    return operation();
  } catch (error) {
    console.error(/** @type {Error} */ (error).message);
    return process.exit(1);
  }
}

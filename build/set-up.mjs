/** All that a fresh clone needs. This file and those it imports use nothing but Node until the dependencies are installed. */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runCommand } from "./run.mjs";
import { ensureSystemPackages } from "./system-packages.mjs";
import { ensureTestTools } from "./test-tools.mjs";

/**
 * Installs the dependencies and obtains Electron. Returns its path, and the app's own code for starting it.
 * @param {Parameters<typeof ensureSystemPackages>[0]} purposes
 */
export async function setUp(purposes) {
  ensureSystemPackages(purposes);
  installDependencies();
  // A test has neither the registry settings nor the proxy to install them with.
  if (purposes.includes("test") && process.platform === "linux") ensureTestTools();
  const runtime = await importRuntime();
  return {
    electron: callOrExit(runtime.obtainElectron),
    getAppCommand: () => callOrExit(runtime.getAppCommand),
  };
}

/**
 * Loads the TypeScript source, which Node 20 cannot import itself.
 * @returns {Promise<typeof import("../app/cli/runtime/app-command.ts")>}
 */
async function importRuntime() {
  const { runnerImport } = await import("vite");
  const { NODE_ENV } = process.env;
  const { module } = await runnerImport(join(ROOT, "app", "cli", "runtime", "app-command.ts"));
  // Vite sets it to "development", and a build that inherited that would bundle React's development code.
  if (NODE_ENV === undefined) delete process.env.NODE_ENV;
  return module;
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

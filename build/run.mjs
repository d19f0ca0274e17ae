import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "..");

/**
 * Runs a command in the project directory. If it fails, so does this script, with the same status.
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} [env]
 */
export function runCommand([program = "", ...args], env = {}) {
  const shell = process.platform === "win32" && program === "npm";
  const { status, error } = spawnSync(program, args, {
    cwd: ROOT,
    stdio: "inherit",
    shell,
    env: { ...process.env, ...env },
  });
  if (error) console.error(`${program} could not be started: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * Returns the argv that runs a script of an installed package.
 * @param {string} path
 */
export function getToolCommand(path) {
  return [process.execPath, join(ROOT, "node_modules", path)];
}

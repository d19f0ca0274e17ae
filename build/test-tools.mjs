/** The task runners that the tests compare the assessment with, and that Debian 12 has no package for. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./run.mjs";

const JUST_VERSION = "1.48.1";
const PNPM_VERSION = "12.26.0";
const TOOLS_DIRECTORY = join(ROOT, "node_modules", ".cache", "test-tools");

/** Installs `just` from conda-forge and `pnpm` from npm if they are missing. Returns the directory of each executable. */
export function ensureTestTools() {
  const justPrefix = join(TOOLS_DIRECTORY, `just-${JUST_VERSION}`);
  const pnpmPrefix = join(TOOLS_DIRECTORY, `pnpm-${PNPM_VERSION}`);
  const pnpmPackage = `@pnpm/exe.linux-${process.arch}`;
  const justPackage = `just=${JUST_VERSION}`;
  const npmOptions = ["--prefix", pnpmPrefix, "--no-save", "--ignore-scripts", "--no-audit", "--no-fund"];
  const tools = [
    {
      name: "just",
      directory: join(justPrefix, "bin"),
      command: ["micromamba", "create", "-qy", "-p", justPrefix, "-c", "conda-forge", justPackage],
    },
    {
      name: "pnpm",
      directory: join(pnpmPrefix, "node_modules", pnpmPackage),
      command: ["npm", "install", ...npmOptions, `${pnpmPackage}@${PNPM_VERSION}`],
    },
  ];
  for (const { name, directory, command } of tools) {
    if (existsSync(join(directory, name))) continue;
    const [program = "", ...args] = command;
    console.error(`Installing ${name}…`);
    if (spawnSync(program, args, { stdio: ["ignore", "ignore", "inherit"] }).status !== 0)
      console.error(`${program} could not install ${name}. The tests will look for it on the PATH.`);
  }
  return tools.map(({ directory }) => directory);
}

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "plainsight-bench-peers");

/** Installs a peer outside the project, with no install scripts, and returns its directory. */
export function installPeer(name: string, version: string) {
  const prefix = join(CACHE, `${name}-${version}`);
  if (!existsSync(join(prefix, "installed"))) {
    mkdirSync(prefix, { recursive: true });
    const quietFlags = ["--no-audit", "--no-fund", "--loglevel=error"];
    execFileSync("npm", [
      "install",
      "--prefix",
      prefix,
      "--ignore-scripts",
      ...quietFlags,
      `${name}@${version}`,
    ]);
    writeFileSync(join(prefix, "installed"), "");
  }
  return join(prefix, "node_modules", name);
}

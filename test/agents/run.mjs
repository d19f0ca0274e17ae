// Installs the pinned agents, then runs this directory's tests on a virtual desktop with no network but loopback.
// Arguments go to Playwright: `npm run test:agents -- --grep codex`.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { runCommand } from "../../build/run.mjs";
import { requireLinux, runOffline } from "./offline.mjs";

const testDirectory = import.meta.dirname;
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "plainsight-test-agents");

requireLinux();

for (const [id, name] of Object.entries(
  JSON.parse(readFileSync(join(testDirectory, "packages.json"), "utf8")),
)) {
  const installDirectory = join(cache, id);
  const stampFile = join(installDirectory, "installed");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === name) continue;
  console.log(`Installing ${name} in ${installDirectory}`);
  mkdirSync(installDirectory, { recursive: true });
  runCommand([
    "npm",
    "install",
    "--prefix",
    installDirectory,
    "--ignore-scripts",
    "--no-audit",
    "--loglevel=error",
    name,
  ]);
  writeFileSync(stampFile, name);
}

runOffline(testDirectory, process.argv.slice(2), { PLAINSIGHT_TEST_AGENTS: cache });

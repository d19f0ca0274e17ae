/** The npm scripts that must work as the first command typed in a fresh clone. */
import { join } from "node:path";
import { writeAppCodeCaches, writeCliCodeCaches } from "./code-cache.mjs";
import { runCommand, getToolCommand } from "./run.mjs";
import { setUp } from "./set-up.mjs";

const [task = "", ...args] = process.argv.slice(2);
const PLAYWRIGHT = [...getToolCommand("@playwright/test/cli.js"), "test"];

/**
 * Electron's own Node has `node:sqlite`, and the Unicode tables that ship.
 * @param {string} electron
 */
function runUnitTests(electron) {
  runCommand([electron, "node_modules/vitest/vitest.mjs", "run", ...args], { ELECTRON_RUN_AS_NODE: "1" });
}

/**
 * @param {string} electron
 * @param {string[]} targets
 */
function buildPackages(electron, targets) {
  writeCliCodeCaches(electron);
  // On macOS the program is in Electron.app/Contents/MacOS.
  const dist = join(electron, process.platform === "darwin" ? "../../../.." : "..");
  runCommand([process.execPath, "build/package.mjs", dist, ...targets]);
}

/** @type {Record<string, (setup: Awaited<ReturnType<typeof setUp>>) => void | Promise<void>>} */
const TASKS = {
  "set-up": () => {},
  start({ getAppCommand }) {
    const command = getAppCommand();
    console.error("Plainsight is starting. In another terminal, try: npm run plainsight demo");
    runCommand([...command, ...args], { ELECTRON_RUN_AS_NODE: undefined });
  },
  async dev({ getAppCommand }) {
    const command = getAppCommand();
    console.error("Watching the source. In another terminal, try: npm run dev:cli demo");
    // It imports Vite, which a fresh clone has only after the set-up.
    const { runWatcher } = await import("./dev/watch.mjs");
    await runWatcher([...command, ...args]);
  },
  test({ electron }) {
    runUnitTests(electron);
    runCommand([...PLAYWRIGHT, "--project=e2e"]);
  },
  unit: ({ electron }) => runUnitTests(electron),
  replay({ electron }) {
    const env = { ELECTRON_RUN_AS_NODE: "1", PLAINSIGHT_REPLAY_ARGS: JSON.stringify(args) };
    runCommand([electron, "node_modules/vitest/vitest.mjs", "run"], env);
  },
  playwright: () => runCommand([...PLAYWRIGHT, ...args]),
  agents: () => runCommand([process.execPath, "test/agents/run.mjs", ...args]),
  hermes: () => runCommand([process.execPath, "test/hermes/run.mjs", ...args]),
  package: ({ electron }) => buildPackages(electron, args),
  packages({ electron }) {
    buildPackages(electron, []);
    runCommand([...PLAYWRIGHT, "--config=test/packages", ...args]);
  },
};

/** @type {Record<string, Parameters<typeof setUp>[0]>} */
const TASK_PACKAGE_GROUPS = {
  "set-up": ["app", "test", "lint"],
  start: ["app"],
  dev: ["app"],
  package: ["package"],
  packages: ["app", "test", "package"],
  agents: ["app", "test", "agents"],
  hermes: ["app", "test", "agents"],
};

/** The tasks that do not use `dist/`. */
const SOURCE_TASKS = ["set-up", "dev", "unit", "replay"];

const setup = await setUp(TASK_PACKAGE_GROUPS[task] ?? ["app", "test"]);
if (!SOURCE_TASKS.includes(task)) {
  runCommand([process.execPath, "build/build.mjs"]);
  writeAppCodeCaches(setup.electron);
}
await TASKS[task]?.(setup);

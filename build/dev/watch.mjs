import { join } from "node:path";
import { createBuilder } from "vite";
import { ROOT } from "../run.mjs";
import { AppProcess } from "./app-process.mjs";
import { DEV_DIRECTORY, prepareDevDirectory } from "./directory.mjs";

/** @typedef {"reload" | "restart"} Action */

/**
 * What makes the app use a rebuilt bundle, by the name of its Vite environment. The CLI is loaded anew by each call.
 * @type {Record<string, Action | undefined>}
 */
const BUNDLE_ACTIONS = {
  client: "reload",
  preload: "reload",
  main: "restart",
  chat: "restart",
  cli: undefined,
};

/**
 * Runs the app, and rebuilds each bundle when its source changes, until the process gets a signal.
 * @param {string[]} appCommand The argv that starts the app in `ROOT`.
 */
export async function runWatcher(appCommand) {
  prepareDevDirectory();
  const app = new AppProcess(appCommand.map((word) => (word === ROOT ? DEV_DIRECTORY : word)));
  /** The app's bundles that are being built, or whose last build failed. */
  const unusableBundles = new Set(Object.keys(BUNDLE_ACTIONS).filter((name) => BUNDLE_ACTIONS[name]));
  /** @type {Set<Action>} */
  const pendingActions = new Set();
  let lastOperation = Promise.resolve();
  /** @param {() => Promise<void>} operation Runs after every earlier one has finished. */
  const enqueueOperation = (operation) => void (lastOperation = lastOperation.then(operation));

  const applyPendingActions = async () => {
    if (unusableBundles.size === 0 && pendingActions.has("restart")) await app.stopApp();
    // Checked again, because another save can start a build while the app stops.
    if (unusableBundles.size > 0 || pendingActions.size === 0) return;
    pendingActions.clear();
    console.error(app.isRunning ? "Reloading the window." : "Starting the app.");
    if (app.isRunning) app.reloadWindow();
    else app.startApp();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => enqueueOperation(() => app.stopApp().then(() => process.exit(0))));

  // Selects React's development code, with its warnings.
  process.env.NODE_ENV = "development";
  const builder = await createBuilder({
    configFile: join(ROOT, "build", "vite.config.ts"),
    mode: "development",
  });
  for (const [name, action] of Object.entries(BUNDLE_ACTIONS)) {
    const environment = /** @type {import("vite").BuildEnvironment} */ (builder.environments[name]);
    const watcher = /** @type {import("vite").Rolldown.RolldownWatcher} */ (await builder.build(environment));
    if (!action) continue;
    // Vite prints the error of a failed build, which emits no `BUNDLE_END`.
    watcher.on("event", ({ code }) => {
      if (code === "BUNDLE_START") unusableBundles.add(name);
      if (code !== "BUNDLE_END") return;
      unusableBundles.delete(name);
      pendingActions.add(action);
      enqueueOperation(applyPendingActions);
    });
  }
}

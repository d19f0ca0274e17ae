import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { getDataDirectory, getSocketPath } from "../platform/locations.ts";
import { checkSocketPath, ensurePrivateDirectory } from "../platform/privacy.ts";
import { getChildEnvironment } from "./child-environment.ts";
import { isRunning } from "./client.ts";
import { writeOutput } from "./output.ts";
import { getAppCommand } from "./runtime/app-command.ts";

const START_TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 40;

/** Starts the app in the background. A second instance only signals the first to show its window. */
export async function startApp(): Promise<void> {
  const socket = getSocketPath("plainsight");
  checkSocketPath(socket);
  ensurePrivateDirectory(getDataDirectory());
  const wasRunning = await isRunning(socket);
  const [program, ...args] = getAppCommand();

  const logFile = join(getDataDirectory(), "start.log");
  const logDescriptor = openSync(logFile, "w", 0o600);
  const env = getChildEnvironment();
  env.PLAINSIGHT_HOME = getDataDirectory();
  // For the chat process, since a packaged app unsets `NODE_EXTRA_CA_CERTS`.
  env.PLAINSIGHT_NODE_EXTRA_CA_CERTS = env.NODE_EXTRA_CA_CERTS && resolve(env.NODE_EXTRA_CA_CERTS);
  // The app outlives the caller's working directory, which Windows could not delete while the app was in it.
  const app = spawn(program, args, {
    cwd: getDataDirectory(),
    detached: true,
    stdio: ["ignore", logDescriptor, logDescriptor],
    env,
  });
  closeSync(logDescriptor);
  let failure: string | undefined;
  app.once("error", ({ message }) => {
    failure = message;
  });
  app.once("exit", (status) => {
    if (status !== 0) failure = readFileSync(logFile, "utf8").trim().slice(-2000);
  });
  app.unref();

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await isRunning(socket))) {
    if (failure !== undefined) throw new Error(`The app could not start.\n${failure}`);
    if (Date.now() > deadline)
      throw new Error(`The app did not start in time. Its messages are in ${logFile}.`);
    await setTimeout(POLL_INTERVAL_MS);
  }
  writeOutput(
    wasRunning
      ? "Plainsight is already running; showing its window.\n"
      : "Plainsight is running. Try `plainsight demo`.\n",
  );
}

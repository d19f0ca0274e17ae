import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { app, dialog, Menu } from "electron";
import { formatDisplayText } from "../app/display/display-text.ts";
import { redactLine, redactText } from "../app/display/redact.ts";
import { getDataDirectory, getLogPath, getSocketPath } from "../app/platform/locations.ts";
import { checkSocketPath, ensurePrivateDirectory } from "../app/platform/privacy.ts";
import { getAssetPath } from "./assets.ts";
import { Chats } from "./chat/chats.ts";
import { type Core, createCore } from "./core/core.ts";
import { createJobRunner } from "./core/job-runner.ts";
import { createWorkerPool } from "./core/worker-pool.ts";
import { openDesktop } from "./desktop/desktop.ts";
import { restoreInstanceLock } from "./instance-lock.ts";
import { FileLogger } from "./support/file-logger.ts";
import { redactError } from "./support/logger.ts";
import { waitForDelay } from "./support/delay.ts";
import { SocketServer } from "./server/socket-server.ts";
import { createRequestListener } from "./server/routes.ts";
import { createSnapshotRunner, hasRestoreJournal } from "./snapshots/runner.ts";
import { systemVault } from "./system-vault.ts";
import { watchDirectory } from "./watch-directory.ts";
import { hardenProcess } from "./window/hardening.ts";
import { registerPageScheme } from "./window/page.ts";

/** Maximum time to wait at shutdown for callers to read their responses. */
const SHUTDOWN_TIMEOUT_MS = 500;
/** The thread remembers what it has saved, so it outlasts the pauses of a working agent. */
const SNAPSHOT_IDLE_TIMEOUT_MS = 60_000;

const logger = new FileLogger(getLogPath());
const processLogger = logger.createScope("process");

async function startApp(): Promise<void> {
  const dataDirectory = getDataDirectory();
  checkSocketPath(getSocketPath("plainsight"));
  ensurePrivateDirectory(dataDirectory);
  configureElectron(dataDirectory);
  // The lock is in the profile directory, so each PLAINSIGHT_HOME has its own instance.
  if (!app.requestSingleInstanceLock()) return exitWhenReady(0);

  const runJob = createJobRunner(getAssetPath("main/worker.cjs"), logger.createScope("analysis"));
  const runSnapshotJob = createSnapshotRunner(
    dataDirectory,
    systemVault,
    createWorkerPool({
      workerFile: getAssetPath("main/snapshot-worker.cjs"),
      maxThreads: 1,
      maxJobsPerThread: Infinity,
      idleTimeoutMs: SNAPSHOT_IDLE_TIMEOUT_MS,
      logger: logger.createScope("snapshots"),
    }),
  );
  const core = createCore(dataDirectory, runJob, runSnapshotJob, logger);
  const chats = new Chats(core);
  const servers = [
    new SocketServer(getSocketPath("remote"), createRequestListener(core, true)),
    new SocketServer(getSocketPath("plainsight"), createRequestListener(core, false)),
  ];
  await Promise.all(servers.map((server) => server.bindSocket()));
  const stopWatching = watchDirectory(
    dataDirectory,
    () => repairDataDirectory(dataDirectory, core, servers),
    ({ message }) =>
      core.alerts.addAlert(
        formatDisplayText`Plainsight cannot watch or restore its folder, so requests may not reach it: ${redactLine(message)}`,
      ),
  );
  app.on("window-all-closed", () => {});
  app.once("will-quit", (event) => {
    event.preventDefault();
    stopWatching();
    void stopApp(core, servers, chats).finally(() => app.exit(0));
  });
  await app.whenReady();
  if (hasRestoreJournal(dataDirectory))
    void runSnapshotJob("cleanUpRestore", undefined).catch(core.snapshots.logFailure);
  openDesktop(core, chats);
  void chats.restoreChats();
}

async function repairDataDirectory(directory: string, core: Core, servers: SocketServer[]): Promise<void> {
  // Two instances would replace each other's files indefinitely.
  if (!restoreInstanceLock()) return app.quit();
  // The CLI starts the app in the data directory, and a deleted working directory breaks worker threads.
  if (statSync(".").nlink === 0) process.chdir(directory);
  core.store.checkFiles();
  core.settings.restoreFile();
  await Promise.all(servers.map((server) => server.bindSocket()));
}

function configureElectron(dataDirectory: string): void {
  const profile = join(dataDirectory, "profile");
  mkdirSync(profile, { recursive: true });
  app.setPath("userData", profile);
  if (process.platform === "win32") app.setAppUserModelId("app.plainsight");
  // Text needs no GPU. With the network service kept in this process too, that nearly halves the memory.
  app.disableHardwareAcceleration();
  app.commandLine.appendSwitch("enable-features", "NetworkServiceInProcess2,GlobalShortcutsPortal");
  // Otherwise Electron builds a default menu, with its developer tools, only for ours to replace it.
  Menu.setApplicationMenu(null);
  hardenProcess();
  registerPageScheme();
}

async function stopApp(
  { approvals, store, settings }: Core,
  servers: SocketServer[],
  chats: Chats,
): Promise<void> {
  approvals.close();
  const closed = Promise.all([...servers.map((server) => server.closeSocket()), chats.stopChats()]);
  await Promise.race([closed, waitForDelay(SHUTDOWN_TIMEOUT_MS)]);
  store.checkFiles();
  settings.restoreFile();
  store.close();
  await logger.flushEntries();
}

/** An exit during Electron's initialization intermittently ends with SIGABRT instead of `exitCode`. */
async function exitWhenReady(exitCode: number): Promise<void> {
  await app.whenReady();
  app.exit(exitCode);
}

// Electron would open a modal dialog with the raw message, and no caller would be served until it was closed.
process.on("uncaughtException", (error) => {
  const description = redactError(error);
  process.stderr.write(`plainsight: internal error: ${description}\n`);
  processLogger.error(formatDisplayText`Uncaught exception: ${description}`);
});

startApp().catch(async (error: Error) => {
  const message = redactText(error.message);
  process.stderr.write(`plainsight: ${message}\n`);
  processLogger.error(formatDisplayText`Start-up failed: ${redactError(error)}`);
  await logger.flushEntries();
  if (process.platform !== "linux") dialog.showErrorBox("Plainsight cannot start", message);
  await exitWhenReady(1);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createDevEnvironment } from "./directory.mjs";

/** An app that has not quit after this long is killed: the saved change may have broken its shutdown. */
const QUIT_TIMEOUT_MS = 3000;

/** The Electron process of `npm run dev`. `entry.cjs` is the other end of its IPC channel. */
export class AppProcess {
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #child;
  #hasStarted = false;
  #command;

  /** @param {string[]} command */
  constructor(command) {
    this.#command = command;
  }

  get isRunning() {
    return this.#child !== undefined;
  }

  startApp() {
    const [program = "", ...args] = this.#command;
    const child = spawn(program, this.#hasStarted ? [...args, "--restarted"] : args, {
      stdio: ["ignore", "inherit", "inherit", "ipc"],
      env: createDevEnvironment(),
      // In its own process group, Ctrl+C does not reach Chromium's child processes, which would count as crashed.
      detached: process.platform !== "win32",
    });
    this.#child = child;
    this.#hasStarted = true;
    child.once("exit", (exitCode, signal) => {
      if (this.#child !== child) return;
      this.#child = undefined;
      console.error(`The app exited with ${signal ?? `status ${exitCode}`}. Save a file to start it again.`);
    });
  }

  reloadWindow() {
    if (this.#child?.connected) this.#child.send("reload");
  }

  async stopApp() {
    const child = this.#child;
    if (!child) return;
    this.#child = undefined;
    const timer = setTimeout(() => child.kill("SIGKILL"), QUIT_TIMEOUT_MS);
    if (child.connected) child.disconnect();
    await once(child, "exit");
    clearTimeout(timer);
  }
}

/** Runs a command on an isolated desktop: an X server, a session bus, a window manager and a notification daemon. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const [program = "", ...args] = process.argv.slice(2);
/** @type {import("node:child_process").ChildProcess[]} */
const childProcesses = [];
const home = mkdtempSync(join(tmpdir(), "plainsight-desktop-"));
process.on("exit", () => {
  for (const child of childProcesses.reverse()) child.kill();
  rmSync(home, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/**
 * Starts a desktop service, and returns the line that it prints when it is ready.
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} env
 */
async function startService([name = "", ...rest], env = {}) {
  const child = spawn(name, rest, {
    stdio: ["ignore", "pipe", "ignore"],
    env: { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", ...env },
  });
  childProcesses.push(child);
  const stopped = once(child, "exit").then(() => Promise.reject(new Error(`${name} did not start.`)));
  const [firstOutput] = await Promise.race([once(child.stdout, "data"), stopped]);
  return String(firstOutput).trim();
}

async function startDesktop() {
  const screen = ["-screen", "0", "1440x900x24", "-fbdir", home];
  const DISPLAY = `:${await startService(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", ...screen])}`;
  const bus = await startService(["dbus-daemon", "--session", "--nofork", "--print-address"], { DISPLAY });
  const env = { DISPLAY, DBUS_SESSION_BUS_ADDRESS: bus, WAYLAND_DISPLAY: undefined, XDG_SESSION_TYPE: "x11" };
  await startService(["openbox", "--startup", "echo ready"], env);
  await startService(["sh", "-c", "echo starting; exec dunst"], env);
  // The benchmark reads the screen's pixels from this file.
  return { ...env, PLAINSIGHT_TEST_SCREEN: join(home, "Xvfb_screen0") };
}

const desktop = process.platform === "linux" ? await startDesktop() : {};
const command = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...desktop } });
childProcesses.push(command);
const [exitCode] = await once(command, "exit");
process.exit(exitCode ?? 1);

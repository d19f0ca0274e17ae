import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const NOTIFICATION_SERVICE = "org.freedesktop.Notifications";
const POLL_INTERVAL_MS = 20;

/**
 * Starts an X server, a session bus, a window manager and a notification daemon, which all stop when this process
 * exits. Sets the variables in `process.env` that lead to them. It does nothing on any system but Linux.
 */
export async function startVirtualDesktop() {
  if (process.platform !== "linux") return;
  const home = mkdtempSync(join(tmpdir(), "plainsight-desktop-"));
  /** @type {import("node:child_process").ChildProcess[]} */
  const services = [];
  process.on("exit", () => {
    for (const service of services.reverse()) service.kill();
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });

  /**
   * Starts a service, and returns the result of `waitUntilReady`: by default, the first line that it prints.
   * @param {string[]} command
   * @param {NodeJS.ProcessEnv} env
   * @param {(service: { stdout: NodeJS.ReadableStream }) => Promise<string | void>} waitUntilReady
   */
  function startService([name = "", ...args], env = {}, waitUntilReady = readFirstLine) {
    const service = spawn(name, args, {
      stdio: ["ignore", "pipe", "ignore"],
      env: { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", ...env },
    });
    services.push(service);
    const failure = once(service, "exit").then(() => Promise.reject(new Error(`${name} did not start.`)));
    return Promise.race([waitUntilReady(service), failure]);
  }

  const screen = ["-screen", "0", "1440x900x24", "-fbdir", home];
  const DISPLAY = `:${await startService(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", ...screen])}`;
  const bus = await startService(["dbus-daemon", "--session", "--nofork", "--print-address"], { DISPLAY });
  const env = { DISPLAY, DBUS_SESSION_BUS_ADDRESS: `${bus}`, XDG_SESSION_TYPE: "x11" };
  await startService(["openbox", "--startup", "echo ready"], env);
  await startService(["dunst"], env, () =>
    waitForBusName(env.DBUS_SESSION_BUS_ADDRESS, NOTIFICATION_SERVICE),
  );
  delete process.env.WAYLAND_DISPLAY;
  // The benchmark reads the screen's pixels from this file.
  Object.assign(process.env, env, { PLAINSIGHT_TEST_SCREEN: join(home, "Xvfb_screen0") });
}

/** @param {{ stdout: NodeJS.ReadableStream }} service */
async function readFirstLine({ stdout }) {
  const [output] = await once(stdout, "data");
  return String(output).trim();
}

/**
 * Asks the bus itself, since a call to `name` would make it start a second daemon.
 * @param {string} busAddress
 * @param {string} name
 */
async function waitForBusName(busAddress, name) {
  const call = ["--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.GetNameOwner", `string:${name}`];
  while (spawnSync("dbus-send", [`--bus=${busAddress}`, "--print-reply", ...call]).status !== 0)
    await sleep(POLL_INTERVAL_MS);
}

import { join } from "node:path";
import { ROOT, runCommand, getToolCommand } from "../../build/run.mjs";

export function requireLinux() {
  if (process.platform === "linux") return;
  console.error("The real-agent tests need Linux, whose network namespaces keep the agents offline.");
  process.exit(2);
}

/**
 * Runs Playwright on a virtual desktop, in a network namespace with only loopback.
 * @param {string} configDirectory
 * @param {string[]} args
 * @param {Record<string, string>} env
 */
export function runOffline(configDirectory, args, env) {
  const unshareCommand = [
    "unshare",
    "--net",
    ...(process.getuid?.() === 0 ? [] : ["--map-current-user", "--keep-caps"]),
  ];
  const loopbackCommand = ["sh", "-c", 'ip link set lo up && exec setpriv --ambient-caps=-all "$@"', "sh"];
  const desktopCommand = [process.execPath, join(ROOT, "build", "desktop.mjs")];
  const playwright = [...getToolCommand("@playwright/test/cli.js"), "test", "--config", configDirectory];
  // The desktop stays outside: in the namespace, Xvfb would not see which displays are taken.
  runCommand([...desktopCommand, ...unshareCommand, ...loopbackCommand, ...playwright, ...args], env);
}

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { runCommand } from "./run.mjs";

/** Debian's names for what the app needs, and each task beyond that. */
const PACKAGES = {
  app: "libgtk-3-0 libnss3 libasound2 libgbm1 libxss1 libxtst6 libnotify4 fonts-dejavu-core",
  test:
    "bubblewrap make xvfb openbox dbus-x11 dunst xdotool xterm tmux iproute2 imagemagick procps curl python3 git fonts-dejavu fonts-noto-core fonts-noto-color-emoji " +
    // The programs that smart mode trusts, and other implementations of them.
    "bsdextrautils busybox fd-find file gawk jq mawk original-awk perl ripgrep tree xxd",
  agents: "openssh-server openssh-client",
  lint: "shellcheck pyflakes3",
  package: "p7zip-full",
};

/**
 * As root, installs the missing packages. Otherwise prints the install command and exits.
 * @param {(keyof typeof PACKAGES)[]} purposes
 */
export function ensureSystemPackages(purposes) {
  if (process.platform !== "linux") return;
  const requiredPackages = purposes.flatMap((purpose) => PACKAGES[purpose].split(" "));
  if (!existsSync("/etc/debian_version")) {
    if (purposes.includes("test"))
      console.error(`The tests need your system's packages for: ${requiredPackages.join(" ")}`);
    return;
  }
  const installed = listInstalledPackages();
  const missing = requiredPackages.filter((name) => !installed.has(name) && !installed.has(`${name}t64`));
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0) {
    console.error("Some system packages are missing. Install them, then run this again:\n");
    console.error(`  sudo apt-get install -y ${missing.map(resolvePackageName).join(" ")}\n`);
    process.exit(1);
  }
  console.error(`Installing system packages: ${missing.join(" ")}`);
  runCommand(["apt-get", "update", "-qq"]);
  const install = ["apt-get", "install", "-y", "-qq", "-o=Dpkg::Use-Pty=0", "--no-install-recommends"];
  runCommand([...install, ...missing.map(resolvePackageName)], { DEBIAN_FRONTEND: "noninteractive" });
}

function listInstalledPackages() {
  const format = "${db:Status-Status} ${Package}\n";
  const { stdout } = spawnSync("dpkg-query", ["-W", "-f", format], { encoding: "utf8" });
  return new Set(stdout.match(/(?<=^installed )\S+/gm));
}

/**
 * Debian 13 and Ubuntu 24.04 added `t64` to the names of some libraries.
 * @param {string} name
 */
function resolvePackageName(name) {
  return name.startsWith("lib") && spawnSync("apt-cache", ["show", `${name}t64`]).status === 0
    ? `${name}t64`
    : name;
}

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface Terminal {
  getScreen: () => string;
  /** Takes tmux's key names, such as `Enter`. */
  press: (...keys: string[]) => void;
  /** As when its window is closed. */
  hangUp: () => void;
  close: () => void;
  isOpen: () => boolean;
}

/** Runs a command in a tmux server of its own, with nothing but `env` in its environment. */
export function openTerminal(
  socket: string,
  command: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Terminal {
  const runTmux = (...args: string[]): string =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args], {
      cwd,
      env: { ...env, TEST_TERMINAL: socket },
      encoding: "utf8",
    });
  runTmux("new-session", "-d", "-x", "140", "-y", "50", ...command, ";", "set", "remain-on-exit", "on");
  let isOpen = true;
  return {
    getScreen: () => runTmux("capture-pane", "-p", "-J"),
    press: (...keys) => void runTmux("send-keys", ...keys),
    hangUp: () => void runTmux("respawn-pane", "-k", "true"),
    close() {
      isOpen = false;
      killProcessesWithVariable(`TEST_TERMINAL=${socket}`);
    },
    isOpen: () => isOpen,
  };
}

/** Codex leaves daemons outside its process group, so a terminal's processes are known by what they inherit. */
export function killProcessesWithVariable(variable: string): void {
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      if (readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(variable))
        process.kill(Number(pid), "SIGKILL");
    } catch {
      // The process has exited, or belongs to another user.
    }
  }
}

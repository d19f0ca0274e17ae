import { spawn } from "node:child_process";
import { chownSync, mkdtempSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { waitForExit } from "../e2e/processes.ts";
import { test as base } from "../e2e/virtual-desktop.ts";

const NOBODY_UID = 65534;

/** Someone with an empty home directory, and nothing on the PATH unless a test puts it there. */
export class User {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "ps-")));
  readonly env: NodeJS.ProcessEnv = {
    HOME: this.home,
    PATH: join(this.home, "bin"),
    LANG: "C.UTF-8",
    DISPLAY: process.env.DISPLAY,
    DBUS_SESSION_BUS_ADDRESS: process.env.DBUS_SESSION_BUS_ADDRESS,
  };
  #account = {};
  readonly #children: ReturnType<typeof spawn>[] = [];

  dropPrivileges() {
    if (process.getuid!() !== 0) return;
    this.#account = { uid: NOBODY_UID, gid: NOBODY_UID };
    chownSync(this.home, NOBODY_UID, NOBODY_UID);
  }

  async exec([program, ...args]: string[], input?: string | Buffer) {
    const child = spawn(program!, args, { cwd: this.home, env: this.env, ...this.#account });
    this.#children.push(child);
    return waitForExit(child, input);
  }

  /** The app that was started in this home directory. Chromium's lock on its profile ends with its id. */
  get appPid() {
    const lock = join(this.home, ".local", "share", "plainsight", "profile", "SingletonLock");
    return Number(readlinkSync(lock).split("-").at(-1));
  }

  dispose() {
    for (const child of this.#children) child.kill();
    try {
      // `plainsight` gives the app a process group of its own.
      process.kill(-this.appPid, "SIGKILL");
    } catch {
      // This test started no app.
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const test = base.extend<{ user: User }>({
  user: async ({}, use) => {
    const user = new User();
    await use(user);
    user.dispose();
  },
});

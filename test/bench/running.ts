import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type App, ELECTRON, ROOT, SANDBOX_FLAGS } from "../e2e/harness.ts";
import { listDescendantPids } from "../e2e/processes.ts";

export type RunningApp = Awaited<ReturnType<typeof startApp>>;

/** Spawns `entry` without a debugger, and resolves once its socket responds to a health check. */
async function startApp(app: App, entry: string, socket: string, env: object) {
  mkdirSync(app.dataDirectory, { recursive: true, mode: 0o700 });
  rmSync(socket, { force: true });
  const startedAt = performance.now();
  const child = spawn(ELECTRON, [entry, ...SANDBOX_FLAGS, "--hidden"], {
    env: { ...app.env, ...env },
    stdio: "ignore",
  });
  const exited = once(child, "exit");
  while (!(await app.sendHttpRequest("GET", "/v1/health", undefined, socket).reply.catch(() => false))) {
    if (child.exitCode !== null)
      throw new Error(`${entry} exited with code ${child.exitCode} before its socket answered.`);
    await sleep(3);
  }
  const sumProcFiles = (file: string, parseValue: (text: string) => number) =>
    [child.pid!, ...listDescendantPids(child.pid!)].reduce(
      (total, pid) => total + parseValue(readFileSync(`/proc/${pid}/${file}`, "utf8")),
      0,
    );
  return {
    pid: child.pid!,
    startMs: performance.now() - startedAt,
    ask: (command: string) => app.ask(command, socket),
    /** Returns the total PSS of the process tree, in MB. */
    getMegabytes: () =>
      sumProcFiles("smaps_rollup", (text) => Number(/^Pss:\s+(\d+)/m.exec(text)![1]) / 1024),
    getCpuMs: () =>
      sumProcFiles("stat", (text) =>
        text
          .split(") ")[1]
          .split(" ", 13)
          .slice(11)
          .reduce((ms, ticks) => ms + 10 * Number(ticks), 0),
      ),
    stop: () => {
      child.kill();
      return exited;
    },
  };
}

export function startPlainsight(app: App, env = {}) {
  return startApp(app, ROOT, app.socket, env);
}

export function startBareApp(app: App, env = {}) {
  return startApp(
    app,
    join(import.meta.dirname, "bare", "index.cjs"),
    join(app.dataDirectory, "bare.sock"),
    env,
  );
}

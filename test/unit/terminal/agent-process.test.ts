import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { identifyAgentProcess, isAgentProcessAlive } from "../../../main/terminal/agent-process.ts";
import { readProcessStatus } from "../../../main/terminal/process-table.ts";
import { startOriginRecorder } from "../../e2e/origin-recorder.ts";
import { useTemporaryHome } from "../agents/temporary-home.ts";

const home = useTemporaryHome();
const UNSHARE_OPTIONS = ["--user", "--map-current-user", "--pid", "--fork"];
const canCreatePidNamespace = spawnSync("unshare", [...UNSHARE_OPTIONS, "true"]).status === 0;
/** The trailing `exit` keeps the shell from replacing itself with its command. */
const WRAPPER_COMMAND = ["/bin/sh", "-c", '"$@"; exit', "sh"];

/** Runs a hook as a descendant of this process, and returns the process that it identifies. */
async function identifyThroughLauncher(launcher: string[]) {
  const recorder = await startOriginRecorder(home.path("app.sock"));
  onTestFinished(recorder.close);
  const [program = "", ...args] = [...launcher, ...recorder.hook.argv];
  await once(spawn(program, args, { stdio: "ignore" }), "exit");
  expect(recorder.agentProcesses).toHaveLength(1);
  return recorder.agentProcesses[0];
}

describe.runIf(process.platform === "linux")("identifyAgentProcess", () => {
  test("skips wrapper shells", async () => {
    const agentProcess = await identifyThroughLauncher([...WRAPPER_COMMAND, ...WRAPPER_COMMAND]);
    expect(agentProcess?.origin.pid).not.toBe(process.pid);
    expect(agentProcess?.pid).toBe(process.pid);
  });

  test("records the start time, so that a reused pid is not alive", async () => {
    const agentProcess = (await identifyThroughLauncher([]))!;
    expect(isAgentProcessAlive(agentProcess)).toBe(true);
    expect(isAgentProcessAlive({ ...agentProcess, startTime: agentProcess.startTime! - 1 })).toBe(false);
  });

  test("rejects a parent and child of which the child is no hook", () => {
    expect(readProcessStatus(process.pid)?.parentPid).toBe(process.ppid);
    expect(identifyAgentProcess({ pid: process.ppid, hookPid: process.pid })).toBeUndefined();
  });

  test.runIf(canCreatePidNamespace)("rejects pids from another pid namespace", async () => {
    expect(
      await identifyThroughLauncher(["unshare", ...UNSHARE_OPTIONS, ...WRAPPER_COMMAND]),
    ).toBeUndefined();
  });
});

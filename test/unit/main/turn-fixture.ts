import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { answerHook } from "../../../main/server/hooks.ts";
import { waitForDelay } from "../../../main/support/delay.ts";
import { createTestRepository } from "../test-repository.ts";
import { createTemporaryDirectory, openCore } from "./fixture.ts";
import { openSnapshotRunner } from "./snapshot-fixture.ts";

/** Longer than the lag of the clock of file times, as the start of a real command is. */
const STEP_DELAY_MS = 25;

/** Opens the real core beside a git repository, and plays Claude Code's hooks against it. */
export function openTurnCore(repository = createTestRepository(), home = createTemporaryDirectory()) {
  const runSnapshotJob = openSnapshotRunner(join(home, "data"));
  const checkpointJobs = [];
  const core = openCore(home, undefined, (name, input) => {
    const job = runSnapshotJob(name, input);
    if (name === "saveCheckpoint") checkpointJobs.push({ input, job });
    return job;
  });
  const sendHook = (name, fields = {}, { remote = false, signal = new AbortController().signal } = {}) =>
    answerHook(core, "claude-code", {
      body: { hook_event_name: name, session_id: "first-session", cwd: repository.cwd, ...fields },
      query: new URLSearchParams(name === "PreToolUse" ? "watch" : ""),
      remote,
      disconnectSignal: signal,
    });
  const waitForCheckpoints = async () => {
    for (let count = -1; count !== checkpointJobs.length; await waitForDelay(STEP_DELAY_MS)) {
      count = checkpointJobs.length;
      await Promise.allSettled(checkpointJobs.map(({ job }) => job));
    }
  };
  /** Returns `ask`, or runs `command` and returns `pass`. */
  const runCall = async (command, { endEvent = "PostToolUse", ...fields } = {}) => {
    const call = { ...createShellCall(command), ...fields };
    const answer = await sendHook("PreToolUse", call);
    if (answer) return answer.hookSpecificOutput.permissionDecision;
    await waitForCheckpoints();
    repository.runShell(command);
    if (endEvent) await sendHook(endEvent, call);
    await waitForCheckpoints();
    return "pass";
  };
  const runAsUser = async (script) => {
    await waitForDelay(3 * STEP_DELAY_MS);
    repository.runShell(script);
    await waitForDelay(STEP_DELAY_MS);
  };
  const readTable = (table, order = "id") =>
    core.store.read((database) => database.queryRows(`SELECT * FROM ${table} ORDER BY ${order}`));
  return { repository, core, checkpointJobs, sendHook, waitForCheckpoints, runCall, runAsUser, readTable };
}

export function createShellCall(command: string) {
  return { tool_name: "Bash", tool_input: { command }, tool_use_id: randomUUID() };
}

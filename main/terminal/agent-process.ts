import { isPlainsightHook } from "../../app/agents/hook-command.ts";
import type { ProcessOrigin } from "../../app/protocol/process-origin.ts";
import { hasErrorCode, isSystemError } from "../../app/text/errors.ts";
import {
  isOwnedByUser,
  type ProcessStatus,
  readArguments,
  readProcessLink,
  readProcessStatus,
  refreshProcessStatus,
} from "./process-table.ts";

/** The process that ran a hook. The optional fields are set on Linux only. */
export interface AgentProcess {
  readonly origin: ProcessOrigin;
  readonly pid: number;
  /** See `ProcessStatus.startTime`. */
  readonly startTime?: number;
  /** The hook's working directory and start time, which tell apart the sessions of a shared daemon. */
  readonly hook?: { directory: string | undefined; startTime: number };
  /** See `SessionEvent.isResumed`. */
  readonly isResumed?: boolean;
}

const SHELL_NAMES = new Set(["sh", "ash", "dash", "bash", "ksh", "zsh", "fish", "csh", "tcsh", "nu"]);
const MAX_WRAPPER_DEPTH = 4;

/** Whether `status` is a shell that was started with `-c`, and so exits with its command. */
function isWrapperShell({ pid, name }: ProcessStatus): boolean {
  return SHELL_NAMES.has(name) && readArguments(pid).some((argument) => /^-[a-z]*c[a-z]*$/.test(argument));
}

function canSignalProcess(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    if (!(isSystemError(error) || hasErrorCode(error, "ERR_INVALID_ARG_TYPE"))) throw error;
    return false;
  }
}

/**
 * Returns the agent that ran the hook at `origin`. Call it before responding, while the hook is still running.
 * Pids from another pid namespace name unrelated processes here, so `origin.hookPid` must be a Plainsight hook whose
 * parent is `origin.pid`.
 */
export function identifyAgentProcess(origin: ProcessOrigin, isResumed?: boolean): AgentProcess | undefined {
  if (process.platform !== "linux")
    return [origin.pid, origin.hookPid].every(canSignalProcess) ? { origin, pid: origin.pid } : undefined;
  const hook = readProcessStatus(origin.hookPid);
  if (hook?.parentPid !== origin.pid || !readArguments(hook.pid).some(isPlainsightHook)) return undefined;
  let agent = readProcessStatus(origin.pid);
  for (let depth = 0; agent && isWrapperShell(agent); depth++)
    agent = depth < MAX_WRAPPER_DEPTH ? readProcessStatus(agent.parentPid) : undefined;
  if (!agent || !isOwnedByUser(agent.pid)) return undefined;
  const directory = readProcessLink(hook.pid, "cwd");
  return {
    origin,
    pid: agent.pid,
    startTime: agent.startTime,
    hook: { directory, startTime: hook.startTime },
    isResumed,
  };
}

export function isAgentProcessAlive(agentProcess: AgentProcess): boolean {
  if (agentProcess.startTime === undefined) return canSignalProcess(agentProcess.pid);
  return refreshProcessStatus(agentProcess) !== undefined;
}

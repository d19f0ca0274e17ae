/**
 * Codex runs every session in one daemon, a child of the first client. A hook therefore inherits that client's
 * variables and ancestors whichever session it belongs to, and only the session's directory identifies its client.
 */
import { resolve } from "node:path";
import { type AgentProcess, isAgentProcessAlive } from "./agent-process.ts";
import {
  isOwnedByUser,
  listProcesses,
  type ProcessStatus,
  readArguments,
  readProcessLink,
  refreshProcessStatus,
} from "./process-table.ts";

const DAEMON_OPTION = "--managed-daemon";
const SERVER_SUBCOMMAND = "app-server";
const RESUME_SUBCOMMANDS = ["resume", "fork"];
/** Starts the session in a directory other than the client's own. */
const DIRECTORY_OPTION_PATTERN = /^(?:-C=?|--cd(?:=|$))(.*)$/s;

/** The first search result for each `AgentProcess`, so that a client's exit cannot turn another one into its match. */
const clientSearches = new WeakMap<AgentProcess, Promise<ProcessStatus[]>>();

function getSessionDirectory(pid: number): string | undefined {
  const workingDirectory = readProcessLink(pid, "cwd");
  if (workingDirectory === undefined) return undefined;
  const args = readArguments(pid);
  for (const [index, argument] of args.entries()) {
    const match = DIRECTORY_OPTION_PATTERN.exec(argument);
    if (match) return resolve(workingDirectory, match[1] || (args[index + 1] ?? ""));
  }
  return workingDirectory;
}

/** Lists the clients of `daemon` that may display the session of `agentProcess`. */
async function searchClients(
  { hook, isResumed }: AgentProcess,
  daemon: ProcessStatus,
): Promise<ProcessStatus[]> {
  if (hook?.directory === undefined || !readArguments(daemon.pid).includes(DAEMON_OPTION)) return [];
  const clients = (await listProcesses()).filter(
    ({ pid, name, parentPid, startTime }) =>
      name === daemon.name &&
      parentPid !== daemon.pid &&
      startTime <= hook.startTime &&
      isOwnedByUser(pid) &&
      !readArguments(pid).includes(SERVER_SUBCOMMAND),
  );
  // Any client can resume a session of any directory, also with `/resume`, which leaves no trace in its arguments.
  if (isResumed) return clients;
  const mayHaveResumed = (pid: number): boolean =>
    isResumed === undefined && readArguments(pid).some((argument) => RESUME_SUBCOMMANDS.includes(argument));
  return clients.filter(({ pid }) => getSessionDirectory(pid) === hook.directory || mayHaveResumed(pid));
}

function searchClientsOnce(agentProcess: AgentProcess, daemon: ProcessStatus): Promise<ProcessStatus[]> {
  const search = clientSearches.get(agentProcess) ?? searchClients(agentProcess, daemon);
  clientSearches.set(agentProcess, search);
  return search;
}

/** Whether the session of `agentProcess` is still open, or undefined if it runs in a daemon and has no known client. */
export async function isSessionOpen(agentProcess: AgentProcess): Promise<boolean | undefined> {
  if (!isAgentProcessAlive(agentProcess)) return false;
  const status = agentProcess.hook && refreshProcessStatus(agentProcess);
  if (!status || status.ttyNumber !== 0 || !readArguments(status.pid).includes(DAEMON_OPTION)) return true;
  const clients = await searchClientsOnce(agentProcess, status);
  return clients.length === 1 ? refreshProcessStatus(clients[0]!) !== undefined : undefined;
}

/** Returns the only client of `daemon` that may display the session of `agentProcess`. */
export async function findDaemonClient(
  agentProcess: AgentProcess,
  daemon: ProcessStatus,
): Promise<ProcessStatus | undefined> {
  const clients = await searchClientsOnce(agentProcess, daemon);
  return clients.length === 1 ? refreshProcessStatus(clients[0]!) : undefined;
}

/** Whether `agentProcess` is a daemon, several of whose clients may display its session. */
export async function hasAmbiguousClient(agentProcess: AgentProcess | undefined): Promise<boolean> {
  const status = agentProcess?.hook && refreshProcessStatus(agentProcess);
  return status?.ttyNumber === 0 && (await searchClientsOnce(agentProcess!, status)).length > 1;
}

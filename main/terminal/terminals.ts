/** Finds the terminal of an agent. Every call locates it afresh, and none rejects. Never call these for a remote request. */
import type { TerminalHints } from "../../app/protocol/process-origin.ts";
import { isReadError } from "../../app/text/errors.ts";
import type { AgentProcess } from "./agent-process.ts";
import { findDaemonClient } from "./daemon-client.ts";
import {
  type ProcessStatus,
  readProcessStatus,
  readTerminalHints,
  refreshProcessStatus,
} from "./process-table.ts";
import type { Terminal, TerminalLocator } from "./terminal-locator.ts";
import { locateTmuxPane } from "./tmux.ts";
import { locateX11Window } from "./x11.ts";

/** Tried in order, so a locator of panes or tabs precedes one of whole windows. */
const LOCATORS: TerminalLocator[] = [locateTmuxPane, locateX11Window];
/** Bounds the recursion through multiplexers that run inside one another. */
const MAX_NESTING_DEPTH = 3;

async function locateProcessTerminal(
  status: ProcessStatus | undefined,
  hookHints?: TerminalHints,
  depth = 0,
): Promise<Terminal | undefined> {
  if (!status?.ttyNumber || depth > MAX_NESTING_DEPTH) return undefined;
  const sessionLeader = readProcessStatus(status.sessionId);
  const host = sessionLeader && readProcessStatus(sessionLeader.parentPid);
  if (!sessionLeader || !host) return undefined;
  // An agent may filter the environment of its hooks, so its own supplies the hints that are missing.
  const hints = { ...readTerminalHints(status.pid), ...hookHints };
  const locateOuterTerminal = (clientPid: number): Promise<Terminal | undefined> =>
    locateProcessTerminal(readProcessStatus(clientPid), undefined, depth + 1);
  for (const locateTerminal of LOCATORS) {
    const terminal = await locateTerminal({ sessionLeader, host, hints, locateOuterTerminal });
    if (terminal) return terminal;
  }
  return undefined;
}

async function locateAgentTerminal(agentProcess: AgentProcess): Promise<Terminal | undefined> {
  const status = refreshProcessStatus(agentProcess);
  if (!status) return undefined;
  if (status.ttyNumber !== 0) return locateProcessTerminal(status, agentProcess.origin);
  return locateProcessTerminal(await findDaemonClient(agentProcess, status));
}

/** Returns the result of `action`, or false if there is no single match or a process cannot be read. */
async function applyToTerminal(
  agentProcess: AgentProcess | undefined,
  action: (terminal: Terminal) => Promise<boolean> | boolean,
): Promise<boolean> {
  try {
    const terminal = agentProcess && (await locateAgentTerminal(agentProcess));
    return terminal !== undefined && (await action(terminal));
  } catch (error) {
    if (!isReadError(error)) throw error;
    return false;
  }
}

/** Whether exactly one terminal matches `agentProcess`. */
export function canShowTerminal(agentProcess: AgentProcess | undefined): Promise<boolean> {
  return applyToTerminal(agentProcess, () => true);
}

/** Selects the pane of `agentProcess` and raises its window. Returns false if there is no match or that fails. */
export function showTerminal(agentProcess: AgentProcess | undefined): Promise<boolean> {
  return applyToTerminal(agentProcess, (terminal) => terminal.show());
}

/** Whether the terminal of `agentProcess` is known to have the keyboard focus. */
export function isTerminalInFront(agentProcess: AgentProcess | undefined): Promise<boolean> {
  return applyToTerminal(agentProcess, (terminal) => terminal.isInFront());
}

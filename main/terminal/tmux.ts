import type { Terminal, TerminalQuery } from "./terminal-locator.ts";
import { runTmuxCommand } from "./tmux-server.ts";

/** A pane is listed once for each session that contains its window. */
interface Pane {
  id: string;
  pid: number;
  sessionId: string;
  windowId: string;
  /** Whether it is the active pane of the session's current window. */
  isActive: boolean;
}

interface Client {
  tty: string;
  pid: number;
  sessionId: string;
  activityTime: number;
}

const PANE_FORMAT = "pane #{pane_id} #{pane_pid} #{session_id} #{window_id} #{window_active}#{pane_active}";
const PANE_PATTERN = /^pane (%\d+) (\d+) (\$\d+) (@\d+) ([01]{2})$/;
const CLIENT_FORMAT =
  "client #{client_tty} #{client_pid} #{session_id} #{client_activity} #{client_control_mode}#{client_readonly}";
/** Matches neither a control-mode client nor a read-only one. */
const CLIENT_PATTERN = /^client (\/dev\/(?:pts\/|tty)\d+) (\d+) (\$\d+) (\d+) 00$/;
const LIST_ARGUMENTS = ["list-panes", "-a", "-F", PANE_FORMAT, ";", "list-clients", "-F", CLIENT_FORMAT];

function parsePane(line: string): Pane[] {
  const [, id, pid, sessionId, windowId, activeFlags] = PANE_PATTERN.exec(line) ?? [];
  if (!id || !sessionId || !windowId) return [];
  return [{ id, pid: Number(pid), sessionId, windowId, isActive: activeFlags === "11" }];
}

function parseClient(line: string): Client[] {
  const [, tty, pid, sessionId, activityTime] = CLIENT_PATTERN.exec(line) ?? [];
  return tty && sessionId ? [{ tty, pid: Number(pid), sessionId, activityTime: Number(activityTime) }] : [];
}

/**
 * Returns the most recently used client of a session that contains the pane. If there is none, returns the server's
 * only client: with several, it is unknown which of them the user would have leave its session.
 */
function selectClient(clients: Client[], panes: Pane[]): Client | undefined {
  const [attachedClient] = clients
    .filter((client) => panes.some(({ sessionId }) => sessionId === client.sessionId))
    .sort((first, second) => second.activityTime - first.activityTime);
  return attachedClient ?? (clients.length === 1 ? clients[0] : undefined);
}

export async function locateTmuxPane(query: TerminalQuery): Promise<Terminal | undefined> {
  const address = query.hints.tmux;
  if (address?.serverPid !== query.host.pid) return undefined;
  const lines = (await runTmuxCommand(address, LIST_ARGUMENTS)) ?? [];
  const panes = lines
    .flatMap(parsePane)
    .filter(({ id, pid }) => id === address.paneId && pid === query.sessionLeader.pid);
  const client = selectClient(lines.flatMap(parseClient), panes);
  const pane = panes.find(({ sessionId }) => sessionId === client?.sessionId) ?? panes[0];
  if (!client || !pane) return undefined;
  return {
    async show() {
      const target = `${pane.sessionId}:${pane.windowId}.${pane.id}`;
      if (!(await runTmuxCommand(address, ["switch-client", "-c", client.tty, "-t", target]))) return false;
      const outerTerminal = await query.locateOuterTerminal(client.pid);
      return outerTerminal?.show() ?? true;
    },
    async isInFront() {
      if (!pane.isActive || pane.sessionId !== client.sessionId) return false;
      const outerTerminal = await query.locateOuterTerminal(client.pid);
      return outerTerminal?.isInFront() ?? false;
    },
  };
}

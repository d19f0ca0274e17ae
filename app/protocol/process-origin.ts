/** A pane, from the variables `TMUX` and `TMUX_PANE`. */
export interface TmuxPaneAddress {
  socketPath: string;
  serverPid: number;
  /** For example `%3`. */
  paneId: string;
}

/** What a process's environment says of its terminal. Inherited values can be stale, so each needs verification. */
export interface TerminalHints {
  tmux?: TmuxPaneAddress;
  /** An X11 window id, from `WINDOWID`. */
  windowId?: number;
}

/** Where a hook claims to run. Only the syntax of the fields has been validated. */
export interface ProcessOrigin extends TerminalHints {
  /** The parent of the hook's shell: the agent, or a wrapper shell that it started. */
  pid: number;
  /** The hook's shell. */
  hookPid: number;
}

export const PID_HEADER = "plainsight-pid";
export const HOOK_PID_HEADER = "plainsight-hook-pid";

/** The header in which a hook sends each environment variable. */
export const TERMINAL_VARIABLE_HEADERS = {
  TMUX: "plainsight-tmux",
  TMUX_PANE: "plainsight-tmux-pane",
  WINDOWID: "plainsight-window-id",
} as const;

export type TerminalVariable = keyof typeof TERMINAL_VARIABLE_HEADERS;

const MAX_ID = 2 ** 31 - 1;
/** `SOCKET_PATH,SERVER_PID,SESSION_INDEX`. A socket path is at most 107 bytes long. */
const TMUX_PATTERN = /^(\/[^\p{Cc},]{1,106}),(\d+),-?\d{1,10}$/u;
const PANE_ID_PATTERN = /^%\d{1,10}$/;

/** Parses a pid or a window id. Returns undefined unless `text` is a decimal integer from 1 to `MAX_ID`. */
export function parseId(text: string | undefined): number | undefined {
  return text !== undefined && /^[1-9]\d{0,9}$/.test(text) && Number(text) <= MAX_ID
    ? Number(text)
    : undefined;
}

/** Omits each hint whose variable is unset or malformed. */
export function parseTerminalHints(
  getVariable: (name: TerminalVariable) => string | undefined,
): TerminalHints {
  const [, socketPath, serverPidText] = TMUX_PATTERN.exec(getVariable("TMUX") ?? "") ?? [];
  const serverPid = parseId(serverPidText);
  const paneId = getVariable("TMUX_PANE") ?? "";
  const windowId = parseId(getVariable("WINDOWID"));
  const hints: TerminalHints = {};
  if (socketPath && serverPid && PANE_ID_PATTERN.test(paneId)) hints.tmux = { socketPath, serverPid, paneId };
  if (windowId) hints.windowId = windowId;
  return hints;
}

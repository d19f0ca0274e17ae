import type { TerminalHints } from "../../app/protocol/process-origin.ts";
import type { ProcessStatus } from "./process-table.ts";

/** A pane or window, as it was when it was located. */
export interface Terminal {
  /** Selects and raises it. Returns false on failure. */
  show: () => Promise<boolean>;
  /** Returns true only if it is known to have the keyboard focus. */
  isInFront: () => Promise<boolean>;
}

export interface TerminalQuery {
  /** The process that the terminal started, usually a shell. */
  sessionLeader: ProcessStatus;
  /** The parent of `sessionLeader`: a terminal emulator or a multiplexer's server. */
  host: ProcessStatus;
  /** Unverified. A locator checks a hint against `host` or `sessionLeader` before it acts on it. */
  hints: TerminalHints;
  /** Locates the terminal in which a multiplexer's client runs. */
  locateOuterTerminal: (clientPid: number) => Promise<Terminal | undefined>;
}

/** Supports one kind of terminal. Returns undefined unless exactly one terminal matches `query`. Changes nothing. */
export type TerminalLocator = (query: TerminalQuery) => Promise<Terminal | undefined>;

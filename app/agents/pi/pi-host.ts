// The parts of Pi's extension interface that `extension.js` uses.
import type { TerminalPrompt } from "./terminal-prompt.ts";

export interface Context {
  cwd: string;
  hasUI: boolean;
  signal: AbortSignal | undefined;
  sessionManager: { getSessionId: () => string; getSessionName: () => string | undefined };
  ui: {
    select: (
      title: string,
      choices: string[],
      options: { signal?: AbortSignal; blockedKind: "permission" },
    ) => Promise<string | undefined>;
  };
  abort: () => void;
}

export interface ToolCallEvent {
  toolCallId: string;
  toolName: string;
  input: Record<string, unknown>;
}

interface Events {
  session_start: object;
  session_info_changed: object;
  session_shutdown: { reason: string };
  before_agent_start: { prompt: string };
  agent_start: object;
  turn_end: { message?: { content?: { text?: string }[] } };
  agent_settled: { aborted: boolean };
  tool_call: ToolCallEvent;
  tool_execution_end: { toolCallId: string; isError: boolean };
}

export interface ExtensionApi {
  on: <Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: Context) => unknown,
  ) => void;
}

export type Answer =
  | { action: "allow" }
  /** The call is not flagged. */
  | { action: "pass" }
  /** `isFailure`: the call could not be checked, as opposed to denied. */
  | { action: "block"; reason: string; stopsTurn?: true; isFailure?: true }
  | TerminalPrompt;

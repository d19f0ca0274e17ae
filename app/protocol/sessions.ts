import type { DisplayText } from "../display/display-text.ts";

/** `idle`: open, with no turn to report. `unknown`: the agent has reported nothing since its last request. */
export type SessionState = "working" | "waiting" | "finished" | "idle" | "unknown";

/** How the window, the tray, notifications and chats name a session or the caller of a request. */
export interface SessionName {
  agent: DisplayText;
  /** The repository's name or, outside one, the directory's. */
  project: DisplayText;
  branch?: DisplayText;
  /** Distinguishes live sessions that agree in the other fields. The first has none. */
  ordinal?: number;
  remote: boolean;
}

export interface SessionView extends SessionName {
  id: string;
  state: SessionState;
  stateChangedAt: number;
  /** Where its own prompts appear. */
  host: "terminal" | "editor";
  /** For the window only, like `prompt`: prose can hold a password that no mask recognizes. */
  title?: DisplayText;
  prompt?: DisplayText;
}

/** `waiting`: the agent's own prompt is open. `interrupted`: the turn ended without a result. */
export type SessionActivity =
  "started" | "prompted" | "working" | "waiting" | "finished" | "interrupted" | "updated" | "ended";

/** What an agent reports about one of its sessions. All of its strings are raw. */
export interface SessionEvent {
  agent: string;
  session: string;
  activity: SessionActivity;
  /** It comes from a subagent, which may work after its parent's turn has ended. */
  isFromSubagent?: boolean;
  /** Set on `started`: whether the session existed before. Undefined if the agent does not say. */
  isResumed?: boolean;
  /** Set on every event that follows a tool call. `hasFailed` is undefined if the agent does not say. */
  finishedCall?: { toolUseId?: string; hasFailed?: boolean };
  cwd?: string;
  title?: string;
  prompt?: string;
  /** Set on `finished`, if the agent reports what it answered. */
  lastMessage?: string;
}

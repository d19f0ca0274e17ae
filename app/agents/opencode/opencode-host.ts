// The part of OpenCode's plugin interface that plugin.js uses.

export interface HostEvent {
  type: string;
  properties: {
    id?: string;
    sessionID: string;
    permission?: string;
    part?: {
      sessionID: string;
      type?: string;
      text?: string;
      /** The parts of a prompt have none. */
      time?: { end?: number };
      callID?: string;
      state?: { status: string; metadata?: { exit?: unknown } };
    };
    tool?: { callID: string };
    info?: { parentID?: string; title?: string };
  };
}

export interface ToolCall {
  tool: string;
  args: unknown;
  /** Its `args` as JSON, if a person has allowed it on the watch's card. */
  allowedArgs?: string;
}

export type Plugin = (host: {
  directory: string;
  client: { _client: { post: (request: { url: string; body: unknown }) => Promise<unknown> } };
}) => Promise<{
  "chat.message": (
    input: { sessionID: string },
    output: { parts: { text?: string; synthetic?: boolean }[] },
  ) => Promise<void>;
  "tool.execute.before": (
    input: { tool: string; sessionID: string; callID: string },
    output: { args: unknown },
  ) => Promise<void>;
  event: (input: { event: HostEvent }) => Promise<void>;
}>;

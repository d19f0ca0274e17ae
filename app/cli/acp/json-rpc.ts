import { tryParseJson } from "../../text/errors.ts";

export type RequestId = string | number;

/** A tool call, or the `update` of any `session/update`. */
export interface ToolCallUpdate {
  sessionUpdate?: string;
  toolCallId?: string;
  status?: string;
  title?: string;
  [field: string]: unknown;
}

/** The fields of an ACP message that the proxy reads. Nothing guarantees their types. */
export interface AcpMessage {
  id?: RequestId;
  method?: string;
  params?: {
    sessionId?: string;
    requestId?: RequestId;
    cwd?: string;
    prompt?: { text?: string }[];
    update?: ToolCallUpdate;
    toolCall?: ToolCallUpdate;
    subject?: { toolCall?: ToolCallUpdate; toolCallId?: string };
    options?: unknown;
  };
  result?: {
    sessionId?: string;
    messageId?: string;
    stopReason?: string;
    protocolVersion?: number;
    agentInfo?: object;
    /** The name of `agentInfo` in ACP v2. */
    info?: object;
    outcome?: { optionId?: string };
  };
}

/** Returns an empty message for a line that is not a JSON object. */
export function parseMessage(line: Buffer): AcpMessage {
  return Object(tryParseJson(line.toString())) as AcpMessage;
}

/** Returns the tool call that `params` updates or asks about, in ACP v1 or v2. */
export function getToolCall(params: AcpMessage["params"]): ToolCallUpdate {
  const { update, toolCall, subject } = params ?? {};
  return update ?? toolCall ?? subject?.toolCall ?? { toolCallId: subject?.toolCallId, rawInput: subject };
}

/** Whether `optionId` is one of the rejecting options of the permission request `params`. */
export function isRejection(params: AcpMessage["params"], optionId: unknown): boolean {
  const options: ({ optionId?: unknown; kind?: unknown } | null)[] = Array.isArray(params?.options)
    ? params.options
    : [];
  const kind = options.find((option) => option?.optionId === optionId)?.kind;
  return kind === "reject_once" || kind === "reject_always";
}

/** Whether `id` is the same after `JSON.parse` and `JSON.stringify`. */
export function isRequestId(id: unknown): id is RequestId {
  return typeof id === "string" || Number.isSafeInteger(id);
}

export function formatPermissionResponse(id: RequestId, outcome: object): string {
  return `${JSON.stringify({ jsonrpc: "2.0", id, result: { outcome } })}\n`;
}

import { tryParseJson } from "../../text/errors.ts";

export type RequestId = string | number;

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
  };
  result?: { sessionId?: string; stopReason?: string; agentInfo?: { name?: string; title?: string } };
}

/** Returns an empty message for a line that is not a JSON object. */
export function parseMessage(line: Buffer): AcpMessage {
  return Object(tryParseJson(line.toString())) as AcpMessage;
}

/** Whether `id` is the same after `JSON.parse` and `JSON.stringify`. */
export function isRequestId(id: unknown): id is RequestId {
  return typeof id === "string" || Number.isSafeInteger(id);
}

export function formatPermissionResponse(id: RequestId, outcome: object): string {
  return `${JSON.stringify({ jsonrpc: "2.0", id, result: { outcome } })}\n`;
}

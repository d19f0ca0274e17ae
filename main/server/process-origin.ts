import type { IncomingHttpHeaders } from "node:http";
import {
  HOOK_PID_HEADER,
  parseId,
  parseTerminalHints,
  PID_HEADER,
  type ProcessOrigin,
  TERMINAL_VARIABLE_HEADERS,
} from "../../app/protocol/process-origin.ts";

/** Returns the origin that a `notify` hook sent, or undefined if either pid is missing or malformed. */
export function readProcessOrigin(headers: IncomingHttpHeaders): ProcessOrigin | undefined {
  const getHeader = (name: string): string | undefined => {
    const value = headers[name];
    // Node decodes headers as Latin-1, and a socket path is UTF-8.
    return typeof value === "string" ? Buffer.from(value, "latin1").toString() : undefined;
  };
  const pid = parseId(getHeader(PID_HEADER));
  const hookPid = parseId(getHeader(HOOK_PID_HEADER));
  if (!pid || !hookPid) return undefined;
  return { pid, hookPid, ...parseTerminalHints((name) => getHeader(TERMINAL_VARIABLE_HEADERS[name])) };
}

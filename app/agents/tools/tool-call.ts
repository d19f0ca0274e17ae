import { posix, win32 } from "node:path";
import * as z from "zod/mini";
import type { ApprovalRequest, Subject } from "../../protocol/request.ts";
import { isRecord } from "../values.ts";

export type ToolInput = Record<string, unknown>;

/** Not `z.record`, whose copy would leave out a key named `__proto__`. */
export const toolInputSchema = z.custom<ToolInput>(isRecord, { params: { expected: "object" } });

export interface ParsedToolCall {
  subject: Subject;
  /** The arguments that the card shows in full without listing them. */
  displayedKeys: string[];
  cwd?: string;
  description?: string;
  sandboxExit?: ApprovalRequest["sandboxExit"];
}

/** Parses one tool's arguments. Returns undefined if `input` does not have the expected shape. */
export type ToolCallParser = (input: ToolInput, cwd: string | undefined) => ParsedToolCall | undefined;

export interface ToolCall {
  name: string;
  input: ToolInput;
  cwd: string | undefined;
}

/** Builds the request for a tool call. Every argument that its parser does not display is listed in `arguments`. */
export function describeCall(
  { name, input, cwd }: ToolCall,
  parsers: Record<string, ToolCallParser>,
): ApprovalRequest {
  const parsedCall = Object.hasOwn(parsers, name) ? parsers[name]?.(input, cwd) : undefined;
  if (!parsedCall) return { subject: { kind: "tool", name }, arguments: input, cwd };
  const { displayedKeys, ...request } = parsedCall;
  const rest = Object.entries(input).filter(([key]) => !displayedKeys.includes(key));
  const isRelocated = request.cwd !== undefined && request.cwd !== cwd;
  return {
    cwd,
    ...request,
    ...(isRelocated && { sessionDirectory: cwd ?? "" }),
    ...(rest.length > 0 && { arguments: Object.fromEntries(rest) }),
  };
}

/** Returns `subject` with `readOnly` set if it calls one of `readOnlyTools`. */
export function markReadOnlyTool(subject: Subject, readOnlyTools: readonly string[] = []): Subject {
  const isReadOnly = subject.kind === "tool" && readOnlyTools.includes(subject.name);
  return isReadOnly ? { ...subject, readOnly: true } : subject;
}

/** The caller may be on another machine, so the platform is inferred from `path`. */
export function isWindowsPath(path: string | undefined): boolean {
  return /^(?:[a-z]:[\\/]|\\\\)/i.test(path ?? "");
}

export function isAbsolutePath(path: string): boolean {
  return path.startsWith("/") || isWindowsPath(path);
}

export function resolvePath(cwd: string | undefined, directory: string): string {
  const path = isWindowsPath(cwd) ? win32 : posix;
  return cwd === undefined || path.isAbsolute(directory) ? directory : path.join(cwd, directory);
}

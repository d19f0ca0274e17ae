// ACP names a session's directory once, but some agents' shells keep the `cd` of an earlier call.
import type { ApprovalRequest } from "../../protocol/request.ts";
import { isAbsolutePath } from "../tools/tool-call.ts";
import type { AcpToolCall } from "./permission-request.ts";
import { DIRECTORY_ARGUMENTS, listChangedPaths } from "./tool-call.ts";

/** These agents start a new shell for each command. Any other is assumed to keep its directory. */
const STATELESS_AGENTS = new Set(["codex", "gemini", "qwen", "opencode", "cline"]);

/** Whether what `call` does depends on where earlier calls of `agent` left its shell. */
export function followsShellDirectory(
  agent: string,
  call: AcpToolCall,
  { subject }: ApprovalRequest,
): boolean {
  if (STATELESS_AGENTS.has(agent)) return false;
  const hasAbsolutePath = (names: string[]): boolean => {
    const path = names.map((name) => call.rawInput?.[name]).find((value) => value !== undefined);
    return typeof path === "string" && isAbsolutePath(path);
  };
  if (subject.kind === "edit") return !subject.changes.flatMap(listChangedPaths).every(isAbsolutePath);
  if (subject.kind !== "tool") return !hasAbsolutePath(DIRECTORY_ARGUMENTS);
  return !(
    call.kind === "fetch" ||
    subject.name.startsWith("mcp__") ||
    hasAbsolutePath(["file_path", "path"])
  );
}

/** Returns `request` as it acts in `cwd`, which is undefined if it is unknown. */
export function relocateRequest(request: ApprovalRequest, cwd: string | undefined): ApprovalRequest {
  return {
    ...request,
    cwd,
    sessionDirectory: request.sessionDirectory ?? request.cwd,
    hook: { ...request.hook!, unknownDirectory: cwd === undefined },
  };
}

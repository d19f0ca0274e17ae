// The payloads that VS Code's own agent sends through the hooks of Claude Code and Copilot CLI.
import * as z from "zod/mini";
import type { HookEvent } from "../../protocol/hook-event.ts";
import type { SessionEvent } from "../../protocol/sessions.ts";
import { describePayload, toolPayloadSchema } from "../hook-protocol.ts";
import { COMMON_SESSION_EVENTS, parseSessionEvent } from "../session-events.ts";
import { formatWatchDenial, WATCH_ESCALATION } from "../watch-answers.ts";
import { VSCODE } from "./identity.ts";
import { OTHER_WRITING_TOOLS, TOOL_PARSERS } from "./tools.ts";

type Payload = Record<string, unknown>;

const eventNameSchema = z.enum([
  "SessionStart",
  "SessionEnd",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PreCompact",
  "SubagentStart",
  "SubagentStop",
  "Stop",
]);

/** VS Code's first releases with hooks spell these two fields in camelCase. */
function normalizePayload(payload: Payload): Payload {
  return { hook_event_name: payload.hookEventName, session_id: payload.sessionId, ...payload };
}

/** Claude Code sends no `timestamp`. Copilot CLI sends a number, and no event name to the hooks that we install. */
export function isVsCodePayload(routeAgentId: string, payload: Payload): boolean {
  return (
    VSCODE.hookOwners.includes(routeAgentId) &&
    typeof payload.timestamp === "string" &&
    payload.permission_mode === undefined &&
    eventNameSchema.safeParse(payload.hook_event_name ?? payload.hookEventName).success
  );
}

/** VS Code ignores matchers, so this selects the commands and edits. A call that it cannot parse is escalated. */
export function parseVsCodeEvent(rawPayload: Payload): HookEvent | undefined {
  const payload = normalizePayload(rawPayload);
  const toolName = typeof payload.tool_name === "string" ? payload.tool_name : "";
  const hasParser = Object.hasOwn(TOOL_PARSERS, toolName);
  if (payload.hook_event_name !== "PreToolUse" || !(hasParser || OTHER_WRITING_TOOLS.includes(toolName)))
    return undefined;
  const call = toolPayloadSchema.safeParse(payload).data;
  const request = call
    ? describePayload(call, TOOL_PARSERS)
    : { subject: { kind: "tool", name: toolName } as const };
  const unverified = !call || (hasParser && request.subject.kind === "tool");
  const hook = { passBehavior: "may-run", allowBehavior: "runs", unverified } as const;
  return {
    type: "screen",
    request: { ...request, agent: VSCODE.id, hook },
    escalation: WATCH_ESCALATION,
    formatDenial: formatWatchDenial,
  };
}

/** Ignores the event name on the route, which is Copilot CLI's, so that both hook files report the same event. */
export function parseVsCodeActivity(payload: Payload): SessionEvent | undefined {
  const event = parseSessionEvent(normalizePayload(payload), new URLSearchParams(), COMMON_SESSION_EVENTS);
  return event && { ...event, agent: VSCODE.id };
}

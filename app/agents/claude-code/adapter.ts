import { createHash } from "node:crypto";
import * as z from "zod/mini";
import type { AdapterEvent, AgentAdapter } from "../agent-adapter.ts";
import { APPROVAL_TIMEOUT_SECONDS, NOTIFY_TIMEOUT_SECONDS } from "../hook-command.ts";
import { NOTIFICATION_EVENTS } from "../session-events.ts";
import { createCodeParser, createShellParser } from "../tools/commands.ts";
import {
  parseMultiReplaceCall,
  parseNotebookCall,
  parseReplaceCall,
  parseWriteCall,
} from "../tools/edits.ts";
import { isRecord, payloadNumberSchema } from "../values.ts";
import {
  formatDialogAnswer,
  formatPermissionAnswer,
  describePayload,
  diagnoseDisabledHooks,
  eventPayloadSchema,
  createHookGroup,
  createSessionHookGroups,
  toolPayloadSchema,
} from "../hook-protocol.ts";
import { buildScreenEvent, buildWatchMatcher, formatHeldAnswer, WATCH_ESCALATION } from "../watch-answers.ts";
import { DIALOG_TOOLS, getCallIdentity, parseDialog } from "./dialogs.ts";
import { locateSession } from "./session-location.ts";

const TOOL_PARSERS = {
  Bash: createShellParser({ bashOnWindows: true }),
  Monitor: createShellParser({ bashOnWindows: true }),
  PowerShell: createCodeParser("command", "powershell"),
  Write: parseWriteCall,
  Edit: parseReplaceCall,
  MultiEdit: parseMultiReplaceCall,
  NotebookEdit: parseNotebookCall,
};

/** An approval in the terminal sends no event, so these are the first evidence of it. */
const CALL_END_EVENTS = ["PostToolUse", "PostToolUseFailure"];
const TURN_END_EVENTS = ["Stop", "StopFailure", "SubagentStop"];

const SESSION_ONLY_EVENTS = {
  SessionStart: "started",
  UserPromptSubmit: "prompted",
  ...NOTIFICATION_EVENTS,
  SessionEnd: "ended",
} as const;
const SESSION_EVENTS = {
  ...SESSION_ONLY_EVENTS,
  PostToolUse: "working",
  Stop: "finished",
  PostToolUseFailure: "working",
  StopFailure: "finished",
} as const;

const knownEventSchema = z.extend(eventPayloadSchema, {
  hook_event_name: z.enum(["PermissionRequest", "PreToolUse", ...CALL_END_EVENTS, ...TURN_END_EVENTS]),
});
/** An event that reports the end of a call or turn is meaningless without its session. */
const endEventSchema = z.extend(eventPayloadSchema, { session_id: z.string() });

/** `duration_ms` excludes the time spent in the permission prompt. */
const durationSchema = z.object({ duration_ms: payloadNumberSchema });

/** The variables in which Claude Code tells its hooks how it was started. No payload says so. */
const SESSION_VARIABLES = { attended: "CLAUDE_CODE_SESSION_ATTENDED", entrypoint: "CLAUDE_CODE_ENTRYPOINT" };

const permissionModeSchema = z.object({ permission_mode: z.string() });

/** Whether an escalated call comes back as a `PermissionRequest`. Otherwise Claude Code may refuse it unseen. */
function canPrompt(payload: unknown, query: URLSearchParams): boolean {
  return (
    query.get(SESSION_VARIABLES.attended) !== "0" &&
    query.get(SESSION_VARIABLES.entrypoint) !== "sdk-cli" &&
    permissionModeSchema.safeParse(payload).data?.permission_mode !== "dontAsk"
  );
}

/** A subagent counts as a session of its own: it may still be asking after its parent's turn has ended. */
function getSessionId({ session_id, agent_id }: z.infer<typeof eventPayloadSchema>): string | undefined {
  return session_id && agent_id ? `${session_id}/${agent_id}` : session_id;
}

/** `PermissionRequest` carries no tool-use id, so a call is identified by a hash of its content. */
function hashToolCall({ tool_name, tool_input }: z.infer<typeof toolPayloadSchema>): string {
  const canonicalJson = JSON.stringify(
    [tool_name, getCallIdentity(tool_name, tool_input)],
    (_key, value: unknown) =>
      isRecord(value)
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
        : value,
  );
  return createHash("sha256").update(canonicalJson).digest("hex");
}

function parseHookPayload(payload: unknown, query: URLSearchParams): AdapterEvent | undefined {
  const event = knownEventSchema.parse(payload);
  const name = event.hook_event_name;
  if (TURN_END_EVENTS.includes(name)) {
    const session = getSessionId(endEventSchema.parse(payload))!;
    if (name === "SubagentStop" && !event.agent_id) return undefined;
    return { type: "answered-elsewhere", session };
  }

  const call = toolPayloadSchema.parse(payload);
  if (CALL_END_EVENTS.includes(name)) {
    const session = getSessionId(endEventSchema.parse(payload))!;
    const durationMs = durationSchema.safeParse(payload).data?.duration_ms ?? 0;
    return { type: "answered-elsewhere", session, call: hashToolCall(call), executed: { durationMs } };
  }
  const isDialogTool = DIALOG_TOOLS.includes(call.tool_name);
  const dialog =
    isDialogTool && name === "PermissionRequest" ? parseDialog(call.tool_name, call.tool_input) : undefined;
  if (isDialogTool && !dialog) return undefined;

  const request = { ...describePayload(call, TOOL_PARSERS), session: getSessionId(event) };
  const { sessionDirectory, configDirectory } = locateSession(payload, call.cwd);
  const locatedRequest = { ...request, ...(sessionDirectory !== call.cwd && { sessionDirectory }) };
  const hook = {
    allowBehavior: "runs",
    canStop: true,
    ...(event.agent_id && { parentSession: event.session_id }),
    configDirectory,
    toolName: call.tool_name,
  } as const;
  if (name === "PreToolUse") {
    const watchedRequest = {
      ...locatedRequest,
      hook: { ...hook, passBehavior: "refuses", toolUseId: call.tool_use_id },
    } as const;
    return buildScreenEvent(call.tool_name, query, {
      request: watchedRequest,
      escalation: WATCH_ESCALATION,
      card: canPrompt(payload, query) ? undefined : { request: watchedRequest, answer: formatHeldAnswer },
    });
  }
  return {
    type: "ask",
    request: {
      ...locatedRequest,
      ...(dialog && { subject: dialog.subject, arguments: dialog.arguments }),
      hook: { ...hook, passBehavior: "prompts", call: hashToolCall(call) },
    },
    answer: dialog
      ? (outcome) => formatDialogAnswer(outcome, dialog.buildAllowFields)
      : formatPermissionAnswer,
  };
}

export const adapter: AgentAdapter = {
  nextSteps: ["Restart any Claude Code session that is open."],
  limitations: [
    "Whatever Claude Code approves by itself: read-only commands, your allow rules, and most calls in auto mode, " +
      "its default. With the watch on, those with a caution or danger finding do come here.",
  ],
  getConfigPatches(buildHook, { watch }) {
    const timeout = NOTIFY_TIMEOUT_SECONDS * 5;
    const notifyGroup = createHookGroup(undefined, buildHook("notify").line, timeout);
    const groups = {
      PermissionRequest: createHookGroup("*", buildHook("ask").line, APPROVAL_TIMEOUT_SECONDS),
      ...Object.fromEntries([...CALL_END_EVENTS, ...TURN_END_EVENTS].map((event) => [event, notifyGroup])),
      ...createSessionHookGroups(SESSION_ONLY_EVENTS, buildHook, { timeout }),
      ...(watch && {
        PreToolUse: createHookGroup(
          buildWatchMatcher(Object.keys(TOOL_PARSERS)),
          buildHook("hold", "watch", Object.values(SESSION_VARIABLES)).line,
          APPROVAL_TIMEOUT_SECONDS,
        ),
      }),
    };
    return [{ type: "hooks", file: "settings.json", groups }];
  },
  parseHookPayload,
  sessionEvents: SESSION_EVENTS,
  diagnoseConfig: diagnoseDisabledHooks,
};

import * as z from "zod/mini";
import type { AdapterEvent, AgentAdapter } from "../agent-adapter.ts";
import { APPROVAL_TIMEOUT_SECONDS, NOTIFY_TIMEOUT_SECONDS } from "../hook-command.ts";
import { COMMON_SESSION_EVENTS, NOTIFICATION_EVENTS } from "../session-events.ts";
import { createShellParser } from "../tools/commands.ts";
import { parseNotebookCall, parseReplaceCall, parseWriteCall } from "../tools/edits.ts";
import {
  formatPermissionAnswer,
  createHookGroup,
  createSessionHookGroups,
  describePayload,
  diagnoseDisabledHooks,
  toolPayloadSchema,
} from "../hook-protocol.ts";
import {
  buildScreenEvent,
  buildWatchMatcher,
  formatHeldAnswer,
  formatWatchDenial,
  WATCH_ESCALATION,
} from "../watch-answers.ts";

const parseShellCall = createShellParser({ directoryArgument: "directory" });
const TOOL_PARSERS = {
  run_shell_command: parseShellCall,
  monitor: parseShellCall,
  write_file: parseWriteCall,
  edit: parseReplaceCall,
  notebook_edit: parseNotebookCall,
};

/** Tools whose answer only the terminal can supply: Qwen Code ignores an allow from a hook for them. */
const DIALOG_TOOLS = ["ask_user_question", "exit_plan_mode"];

const SESSION_EVENTS = {
  ...COMMON_SESSION_EVENTS,
  ...NOTIFICATION_EVENTS,
  PostToolUseFailure: "working",
  StopFailure: "finished",
} as const;

const qwenPayloadSchema = z.extend(toolPayloadSchema, {
  hook_event_name: z.enum(["PermissionRequest", "PreToolUse"]),
});

function parseHookPayload(payload: unknown, query: URLSearchParams): AdapterEvent | undefined {
  const call = qwenPayloadSchema.parse(payload);
  if (DIALOG_TOOLS.includes(call.tool_name)) return undefined;
  const description = describePayload(call, TOOL_PARSERS);
  if (call.hook_event_name === "PermissionRequest") {
    const hook = { passBehavior: "prompts", allowBehavior: "runs" } as const;
    return { type: "ask", request: { ...description, hook }, answer: formatPermissionAnswer };
  }
  const hook = { passBehavior: "refuses", allowBehavior: "runs", toolUseId: call.tool_use_id } as const;
  const request = { ...description, hook };
  // After `ask`, Qwen Code prompts in its terminal even if `PermissionRequest` allows, so the card has to come first.
  return buildScreenEvent(call.tool_name, query, {
    request,
    escalation: WATCH_ESCALATION,
    formatDenial: formatWatchDenial,
    card: { request, answer: formatHeldAnswer },
  });
}

export const adapter: AgentAdapter = {
  nextSteps: ["Restart any Qwen Code session that is open."],
  limitations: [
    "Whatever Qwen Code approves by itself: read-only commands, your allow rules, and its automatic approval modes. " +
      "With the watch on, those with a caution or danger finding do come here.",
    "Its questions and plan approvals, which stay in the terminal.",
  ],
  getConfigPatches: (buildHook, { watch }) => [
    {
      type: "hooks",
      file: "settings.json",
      // A timeout of 1000 or more is read as milliseconds.
      groups: {
        ...createSessionHookGroups(SESSION_EVENTS, buildHook, { timeout: NOTIFY_TIMEOUT_SECONDS * 5000 }),
        PermissionRequest: createHookGroup("*", buildHook("ask").line, APPROVAL_TIMEOUT_SECONDS * 1000),
        ...(watch && {
          PreToolUse: createHookGroup(
            buildWatchMatcher(Object.keys(TOOL_PARSERS)),
            buildHook("hold", "watch").line,
            APPROVAL_TIMEOUT_SECONDS * 1000,
          ),
        }),
      },
    },
  ],
  parseHookPayload,
  sessionEvents: SESSION_EVENTS,
  diagnoseConfig: diagnoseDisabledHooks,
};

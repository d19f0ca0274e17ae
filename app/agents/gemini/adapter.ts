import * as z from "zod/mini";
import { createAnswerFormatter, type AgentAdapter } from "../agent-adapter.ts";
import { APPROVAL_TIMEOUT_SECONDS, NOTIFY_TIMEOUT_SECONDS } from "../hook-command.ts";
import { createShellParser } from "../tools/commands.ts";
import { createEditParser, parseWriteCall } from "../tools/edits.ts";
import { buildCallEvent, buildCallHook } from "../unconditional-hook.ts";
import {
  describePayload,
  createHookGroup,
  createSessionHookGroups,
  toolPayloadSchema,
} from "../hook-protocol.ts";

const HOOK_NAME = "Plainsight";

const SESSION_EVENTS = {
  SessionStart: "started",
  BeforeAgent: "prompted",
  AfterTool: "working",
  "Notification:ToolPermission": "waiting",
  AfterAgent: "finished",
  SessionEnd: "ended",
} as const;

const beforeToolSchema = z.extend(toolPayloadSchema, { hook_event_name: z.literal("BeforeTool") });

const parseReplaceCall = createEditParser(
  {
    file_path: z.string(),
    old_string: z.string(),
    new_string: z.string(),
    allow_multiple: z.optional(z.boolean()),
  },
  ({ file_path, old_string, new_string, allow_multiple }) => [
    { action: "replace", path: file_path, before: old_string, after: new_string, replaceAll: allow_multiple },
  ],
);

const TOOL_PARSERS = {
  run_shell_command: createShellParser({ directoryArgument: "dir_path" }),
  write_file: parseWriteCall,
  replace: parseReplaceCall,
};

/** The hook would otherwise also run for every read and search. */
const MATCHER = `^(${Object.keys(TOOL_PARSERS).join("|")}|web_fetch|mcp_.*)$`;

/** Never `ask`, which would turn a policy's deny into a prompt. */
const formatAnswer = createAnswerFormatter({ decision: "allow" }, (reason, stopsTurn) => ({
  decision: "deny",
  reason,
  ...(stopsTurn && { continue: false }),
}));

export const adapter: AgentAdapter = {
  nextSteps: ["Restart any Gemini CLI session that is open."],
  limitations: [
    "Anything in a folder that Gemini CLI does not trust: it runs no hooks there.",
    "Its reads and searches. By default, calls with no caution or danger finding are handed back unseen.",
    "Your answer to its own prompt: Plainsight can deny a call, but after an allow Gemini CLI still applies its policy.",
    "That you cancelled a call in its terminal: it keeps waiting until the card is answered.",
  ],
  getConfigPatches(buildHook, choices) {
    const line = buildCallHook(buildHook, choices);
    // Without a name, its terminal shows the whole command while it waits.
    const groups = {
      ...createSessionHookGroups(SESSION_EVENTS, buildHook, {
        timeout: NOTIFY_TIMEOUT_SECONDS * 5000,
        extraFields: { name: HOOK_NAME },
      }),
      ...(line && {
        BeforeTool: createHookGroup(MATCHER, line, APPROVAL_TIMEOUT_SECONDS * 1000, { name: HOOK_NAME }),
      }),
    };
    return [{ type: "hooks", file: "settings.json", groups }];
  },
  parseHookPayload(payload, query) {
    const call = beforeToolSchema.parse(payload);
    const hook = { passBehavior: "may-run", allowBehavior: "prompts", canStop: true } as const;
    return buildCallEvent({ ...describePayload(call, TOOL_PARSERS), hook }, formatAnswer, query);
  },
  sessionEvents: SESSION_EVENTS,
  diagnoseConfig(readSetting) {
    const disabledHooks = [readSetting("settings.json", "hooksConfig", "disabled")].flat();
    const isDisabled =
      readSetting("settings.json", "hooksConfig", "enabled") === false || disabledHooks.includes(HOOK_NAME);
    return isDisabled ? '"hooksConfig" in its settings.json switches the hook off.' : undefined;
  },
};

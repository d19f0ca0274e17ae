import * as z from "zod/mini";
import { createAnswerFormatter, type AgentAdapter } from "../agent-adapter.ts";
import { APPROVAL_TIMEOUT_SECONDS, NOTIFY_TIMEOUT_SECONDS } from "../hook-command.ts";
import { listEventNames, SESSION_EVENT_OPTION } from "../session-events.ts";
import { createCodeParser, createShellParser } from "../tools/commands.ts";
import { createEditParser, parseUnifiedDiff } from "../tools/edits.ts";
import { describeCall, toolInputSchema } from "../tools/tool-call.ts";
import { buildCallEvent, buildCallHook } from "../unconditional-hook.ts";

const permissionRequestSchema = z.object({
  hookName: z.literal("permissionRequest"),
  sessionId: z.optional(z.string()),
  cwd: z.optional(z.string()),
  toolName: z.string(),
  toolInput: toolInputSchema,
});

const SESSION_EVENTS = {
  sessionStart: "started",
  userPromptSubmitted: "prompted",
  postToolUse: "working",
  "notification:permission_prompt": "waiting",
  "notification:elicitation_dialog": "waiting",
  agentStop: "finished",
  sessionEnd: "ended",
} as const;

const TOOL_PARSERS = {
  bash: createShellParser({ bashOnWindows: true }),
  powershell: createCodeParser("command", "powershell"),
  // Every tool that writes a file reaches the hook under this name.
  edit: createEditParser({ file_path: z.string(), diff: z.string() }, ({ file_path, diff }) => [
    parseUnifiedDiff(file_path, diff),
  ]),
};

const formatAnswer = createAnswerFormatter({ behavior: "allow" }, (message, stopsTurn) => ({
  behavior: "deny",
  message,
  ...(stopsTurn && { interrupt: true }),
}));

export const adapter: AgentAdapter = {
  nextSteps: ["Restart any Copilot CLI session that is open."],
  limitations: [
    "Its reads and searches. By default, calls with no caution or danger finding are handed back unseen.",
    "Whether a command is detached, or runs in a shell that an earlier command moved to another folder.",
    "Your deny rules, such as --deny-tool: it asks Plainsight first, and an Allow here overrides them.",
  ],
  getConfigPatches(buildHook, choices) {
    const line = buildCallHook(buildHook, choices);
    const shell = process.platform === "win32" ? "powershell" : "bash";
    // Its payloads do not name their event, so the route does.
    const createSessionHook = (name: string): object => ({
      type: "command",
      [shell]: buildHook("notify", `${SESSION_EVENT_OPTION}=${name}`).line,
      timeoutSec: NOTIFY_TIMEOUT_SECONDS * 5,
    });
    const hooks = {
      ...(line && {
        permissionRequest: [{ type: "command", [shell]: line, timeoutSec: APPROVAL_TIMEOUT_SECONDS }],
      }),
      ...Object.fromEntries(listEventNames(SESSION_EVENTS).map((name) => [name, [createSessionHook(name)]])),
    };
    const content = `${JSON.stringify({ version: 1, hooks }, undefined, 2)}\n`;
    return [{ type: "owned", file: "hooks/plainsight.json", content }];
  },
  sessionEvents: SESSION_EVENTS,
  parseHookPayload(payload, query) {
    const {
      toolName: name,
      toolInput: input,
      cwd,
      sessionId: session,
    } = permissionRequestSchema.parse(payload);
    const hook = { passBehavior: "may-run", allowBehavior: "runs", canStop: true } as const;
    const request = { ...describeCall({ name, input, cwd }, TOOL_PARSERS), session, hook };
    return buildCallEvent(request, formatAnswer, query);
  },
};

import * as z from "zod/mini";
import type { ApprovalRequest, FileChange } from "../../protocol/request.ts";
import { createAnswerFormatter, type AdapterEvent, type AgentAdapter } from "../agent-adapter.ts";
import plugin from "./plugin.js?raw";
import { isQuestionEvent, parseQuestionEvent } from "./questions.ts";
import { parseShellCall, parseWatchedCall } from "./watch.ts";
import { embedHookCommands } from "../plugin-source.ts";
import { PLUGIN_SESSION_EVENTS } from "../session-events.ts";
import { createEditParser, parseUnifiedDiff } from "../tools/edits.ts";
import { describeCall, toolInputSchema, type ToolCallParser } from "../tools/tool-call.ts";

/** An event of OpenCode's, to which the plugin adds the project directory and the tool call. */
const permissionAskedSchema = z.object({
  type: z.literal("permission.asked"),
  properties: z.object({
    id: z.string(),
    sessionID: z.string(),
    permission: z.string(),
    patterns: z.array(z.string()),
    metadata: toolInputSchema,
    tool: z.catch(z.optional(z.object({ callID: z.string() })), undefined),
  }),
  directory: z.optional(z.string()),
  call: z.optional(z.object({ tool: z.string(), args: toolInputSchema })),
});

const parentSchema = z.object({ parentID: z.optional(z.string()) });

const eventSchema = z.discriminatedUnion("type", [
  permissionAskedSchema,
  z.object({
    type: z.literal("permission.replied"),
    properties: z.object({ sessionID: z.string(), requestID: z.string(), reply: z.optional(z.string()) }),
  }),
  z.object({
    type: z.literal("session.idle"),
    properties: z.object({
      sessionID: z.string(),
      requestID: z.optional(z.never()),
      reply: z.optional(z.never()),
    }),
  }),
]);

// OpenCode matches edits loosely, so its diff, not the call's arguments, says what will change.
const singleFileShape = { filepath: z.string(), diff: z.string() };
const patchedFileSchema = z.object({
  filePath: z.string(),
  type: z.enum(["add", "update", "move", "delete"]),
  patch: z.string(),
  movePath: z.optional(z.string()),
});
const parseSingleFileEdit = createEditParser(singleFileShape, ({ filepath, diff }) => [
  parseUnifiedDiff(filepath, diff),
]);
const parseMultiFileEdit = createEditParser(
  { ...singleFileShape, files: z.array(patchedFileSchema) },
  ({ files }) =>
    files.map(({ filePath: path, type, patch, movePath }): FileChange =>
      type === "delete"
        ? { action: "delete", path }
        : { ...parseUnifiedDiff(path, patch), movedTo: movePath },
    ),
);
const parseEditCall: ToolCallParser = (input, cwd) =>
  ("files" in input ? parseMultiFileEdit : parseSingleFileEdit)(input, cwd);

function describePermission({
  properties,
  directory: cwd,
  call,
}: z.infer<typeof permissionAskedSchema>): ApprovalRequest {
  const { permission: name, patterns, metadata } = properties;
  const isOwnCommand = call?.tool === "bash" && call.args.command === metadata.command;
  const command = { ...metadata, ...(isOwnCommand && call.args) };
  if (name === "bash") return describeCall({ name, input: command, cwd }, { bash: parseShellCall });
  // Granting `external_directory` runs the command, often without a second permission request.
  if (name === "external_directory" && isOwnCommand)
    return describeCall({ name, input: { ...command, permission: name }, cwd }, { [name]: parseShellCall });

  const request = describeCall({ name, input: metadata, cwd }, { edit: parseEditCall });
  if (request.subject.kind === "edit") return request;
  return {
    ...request,
    arguments: { ...metadata, patterns, ...(call && { [`${call.tool} arguments`]: call.args }) },
  };
}

const formatAnswer = createAnswerFormatter({ reply: "once" }, (message) => ({ reply: "reject", message }));

function parseHookPayload(payload: unknown, query: URLSearchParams): AdapterEvent | undefined {
  if (query.has("watch")) return parseWatchedCall(payload, query);
  const event = isQuestionEvent(payload) ? parseQuestionEvent(payload) : parsePermissionEvent(payload);
  const { parentID } = parentSchema.parse(payload);
  if (parentID && event?.type === "ask") event.request.hook!.parentSession = parentID;
  return event;
}

function parsePermissionEvent(payload: unknown): AdapterEvent {
  const event = eventSchema.parse(payload);
  if (event.type !== "permission.asked") {
    const { sessionID, requestID, reply } = event.properties;
    const isApproved = reply === "once" || reply === "always";
    // One rejection rejects every pending request of the session, and `session.idle` can overtake their events.
    const result = isApproved ? { executed: {} } : { rejectsSiblings: true };
    return {
      type: "answered-elsewhere",
      session: sessionID,
      call: requestID,
      ...result,
    };
  }
  const { id: call, sessionID: session, tool } = event.properties;
  return {
    type: "ask",
    request: {
      ...describePermission(event),
      session,
      hook: { passBehavior: "prompts", allowBehavior: "runs", call, toolUseId: tool?.callID },
    },
    answer: formatAnswer,
  };
}

export const adapter: AgentAdapter = {
  nextSteps: [
    'OpenCode runs commands and edits without asking unless opencode.json has "permission": {"bash": "ask", "edit": "ask"}.',
    "Restart any OpenCode session that is open.",
  ],
  limitations: [
    'Whatever its "permission" settings allow, which by default is nearly everything. ' +
      "With the watch on, commands and edits with a caution or danger finding do come here.",
    "Permission requests of `opencode run`, which rejects them before a plugin can answer.",
  ],
  getConfigPatches: (buildHook, { watch }) => [
    { type: "owned", file: "plugins/plainsight.js", content: embedHookCommands(plugin, buildHook, watch) },
  ],
  parseHookPayload,
  sessionEvents: PLUGIN_SESSION_EVENTS,
  diagnoseConfig(readSetting) {
    const permissions = ["opencode.json", "opencode.jsonc"].map((file) => readSetting(file, "permission"));
    const hasAskPermission = JSON.stringify(permissions).includes('"ask"');
    return hasAskPermission
      ? undefined
      : 'no "permission" in your opencode.json is "ask", so only the watch can send calls here.';
  },
};

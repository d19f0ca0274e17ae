// Reads a `session/request_permission` of ACP v1 or v2, with the earlier updates of its tool call.
import * as z from "zod/mini";
import { type ToolInput, toolInputSchema } from "../tools/tool-call.ts";

const ignoredField = z.optional(z.unknown());
/** Strict, like the schemas below, since the editor might show a field that is unknown here. */
const toolCallSchema = z.strictObject({
  name: z.optional(z.string()),
  kind: z.optional(z.string()),
  title: z.optional(z.string()),
  rawInput: z.optional(toolInputSchema),
  content: z.optional(z.array(z.unknown())),
  locations: z.optional(z.array(z.object({ path: z.string() }))),
  toolCallId: ignoredField,
  status: ignoredField,
  rawOutput: ignoredField,
  capabilities: ignoredField,
  _meta: ignoredField,
});
export type AcpToolCall = z.infer<typeof toolCallSchema>;

const commonShape = {
  sessionId: z.string(),
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
  _meta: ignoredField,
};
const captionShape = { title: z.nullish(z.string()), description: z.nullish(z.string()) };
const version1Schema = z.strictObject({ ...commonShape, toolCall: toolInputSchema });
const version2Schema = z.strictObject({
  ...commonShape,
  ...captionShape,
  subject: z.discriminatedUnion("type", [
    z.strictObject({ type: z.literal("tool_call"), toolCall: toolInputSchema, _meta: ignoredField }),
    z.strictObject({
      type: z.literal("command"),
      command: z.string(),
      cwd: z.string(),
      toolCallId: ignoredField,
      terminalId: ignoredField,
      _meta: ignoredField,
    }),
  ]),
});
const airCaptionSchema = z.object({
  jetbrains: z.object({ air: z.object({ permission: z.object(captionShape) }) }),
});
/** How Claude marks a call of a subagent. */
const subagentCallSchema = z.object({
  _meta: z.object({ claudeCode: z.object({ parentToolUseId: z.string() }) }),
});

/** Codex's titles that say no more than a card's heading. */
const GENERIC_TITLES = new Set(["Run command?", "Make edits?"]);

export interface PermissionRequest {
  call: AcpToolCall;
  /** The title and description of the editor's prompt, beyond what `call` holds. */
  captions: string[];
  options: { optionId: string; kind: string }[];
  isFromSubagent: boolean;
}

/** Throws a zod error for a shape that is not understood. */
export function parsePermissionRequest(params: ToolInput, earlierUpdates: ToolInput[]): PermissionRequest {
  const request = "toolCall" in params ? version1Schema.parse(params) : version2Schema.parse(params);
  const isVersion2 = "subject" in request;
  const subject = isVersion2 ? request.subject : ({ type: "tool_call", toolCall: request.toolCall } as const);
  const updates = subject.type === "tool_call" ? [...earlierUpdates, subject.toolCall] : earlierUpdates;
  const call = toolCallSchema.parse(mergeUpdates(updates, isVersion2));
  if (subject.type === "command") {
    call.kind = "execute";
    call.rawInput = { ...call.rawInput, command: subject.command, cwd: subject.cwd };
  }
  const { _meta: meta, options } = request;
  const { title, description } =
    (isVersion2 ? request : airCaptionSchema.safeParse(meta).data?.jetbrains.air.permission) ?? {};
  const isRedundantTitle =
    title === call.title || title === call.rawInput?.command || GENERIC_TITLES.has(title ?? "");
  return {
    call,
    captions: [isRedundantTitle ? "" : (title ?? ""), description ?? ""],
    options,
    isFromSubagent: updates.some((update) => subagentCallSchema.safeParse(update).success),
  };
}

/** A null clears its field in v2, and leaves it unchanged in v1. */
function mergeUpdates(updates: ToolInput[], isVersion2: boolean): ToolInput {
  const fields = new Map<string, unknown>();
  for (const { sessionUpdate, ...update } of updates) {
    if (sessionUpdate === "tool_call_content_chunk") {
      fields.set("content", [fields.get("content") ?? [], [update.content]].flat());
      continue;
    }
    for (const [name, value] of Object.entries(update)) {
      if (value !== null) fields.set(name, value);
      else if (isVersion2) fields.delete(name);
    }
  }
  return Object.fromEntries(fields);
}

// The `hook_event_name` protocol, which several agents implement in whole or in part.
import * as z from "zod/mini";
import type { ApprovalRequest, Outcome } from "../protocol/request.ts";
import {
  createAnswerFormatter,
  type HookBuilder,
  type HookGroups,
  type SettingReader,
} from "./agent-adapter.ts";
import { listEventNames, SESSION_EVENT_OPTION, type SessionEventTable } from "./session-events.ts";
import { describeCall, toolInputSchema, type ToolCallParser } from "./tools/tool-call.ts";

export const eventPayloadSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.optional(z.string()),
  /** Present inside a subagent. */
  agent_id: z.optional(z.string()),
});

export const toolPayloadSchema = z.extend(eventPayloadSchema, {
  cwd: z.optional(z.string()),
  tool_name: z.string(),
  tool_input: toolInputSchema,
  tool_use_id: z.catch(z.optional(z.string()), undefined),
});

export function describePayload(
  payload: z.infer<typeof toolPayloadSchema>,
  parsers: Record<string, ToolCallParser>,
): ApprovalRequest {
  const { tool_name: name, tool_input: input, cwd, session_id: session } = payload;
  return { ...describeCall({ name, input, cwd }, parsers), session };
}

/** Nothing may be added to an ordinary allow: an `updatedInput` or an unknown key voids the allow. */
function buildPermissionAnswer(decision: object): object {
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
}

export const formatPermissionAnswer = createAnswerFormatter(
  buildPermissionAnswer({ behavior: "allow" }),
  (message, stopsTurn) =>
    buildPermissionAnswer({ behavior: "deny", message, ...(stopsTurn && { interrupt: true }) }),
);

/** Like `formatPermissionAnswer`, for a tool whose allow must carry the result of `buildAllowFields`. */
export function formatDialogAnswer(
  outcome: Outcome,
  buildAllowFields: (outcome: Outcome) => object | undefined,
): unknown {
  if (outcome.decision !== "allow") return formatPermissionAnswer(outcome);
  const fields = outcome.by === "user" ? buildAllowFields(outcome) : undefined;
  return fields && buildPermissionAnswer({ behavior: "allow", ...fields });
}

/** A `diagnoseConfig` for the agents that have the `disableAllHooks` setting. */
export function diagnoseDisabledHooks(readSetting: SettingReader): string | undefined {
  const isDisabled = readSetting("settings.json", "disableAllHooks") === true;
  return isDisabled ? 'its settings.json sets "disableAllHooks".' : undefined;
}

interface SessionHookOptions {
  /** In the agent's own unit. */
  timeout: number;
  syntax?: "line" | "portableLine";
  extraFields?: object;
}

/** Returns one group for each event of `events`, whose hook only reports the session's activity. */
export function createSessionHookGroups(
  events: SessionEventTable,
  buildHook: HookBuilder,
  { timeout, syntax = "line", extraFields }: SessionHookOptions,
): HookGroups {
  const command = buildHook("notify", SESSION_EVENT_OPTION)[syntax];
  const group = createHookGroup(undefined, command, timeout, extraFields);
  return Object.fromEntries(listEventNames(events).map((name) => [name, group]));
}

export function createHookGroup(
  matcher: string | undefined,
  command: string,
  timeout: number,
  extraFields?: object,
): HookGroups[string] {
  return { ...(matcher && { matcher }), hooks: [{ type: "command", ...extraFields, command, timeout }] };
}

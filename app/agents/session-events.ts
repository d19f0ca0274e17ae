// The hook events that report a session's activity. Agents differ in their names, and hardly in their fields.
import * as z from "zod/mini";
import type { SessionActivity, SessionEvent } from "../protocol/sessions.ts";

/** Maps an agent's event names to activities. The key `EVENT:DETAIL` selects one `notification_type` or `tool_name`. */
export type SessionEventTable = Readonly<Record<string, SessionActivity>>;

/** The query parameter of a hook that only reports activity. Its value, if any, is the name of the event. */
export const SESSION_EVENT_OPTION = "event";

export const COMMON_SESSION_EVENTS = {
  SessionStart: "started",
  UserPromptSubmit: "prompted",
  PostToolUse: "working",
  Stop: "finished",
  SessionEnd: "ended",
} as const satisfies SessionEventTable;

/** A plugin of ours names each event after its activity, except for the end of a call. */
export const PLUGIN_SESSION_EVENTS: SessionEventTable = {
  ...Object.fromEntries(
    (
      ["started", "prompted", "working", "waiting", "finished", "interrupted", "updated", "ended"] as const
    ).map((activity) => [activity, activity]),
  ),
  PostToolUse: "working",
  PostToolUseFailure: "working",
};

export const NOTIFICATION_EVENTS = {
  "Notification:permission_prompt": "waiting",
  "Notification:elicitation_dialog": "waiting",
  // The only sign of a turn that the user interrupted.
  "Notification:idle_prompt": "interrupted",
} as const satisfies SessionEventTable;

/** The values of `source` with which a session starts in its client's current directory. */
const NEW_SESSION_SOURCES = ["startup", "clear"];

/** A message that the agent itself injects, such as the result of a background task. */
const INJECTED_PROMPT_PATTERN = /^\s*<(?:task-notification|system-reminder|local-command-\w+)>/;

/** What Gemini CLI and Qwen Code report as the message of a turn that has none. */
const EMPTY_MESSAGE = "[no response text]";

const CALL_END_PATTERN = /^(?:PostToolUse(?:Failure)?|AfterTool)$/i;

const optionalString = z.catch(z.optional(z.string()), undefined);
const sessionPayloadSchema = z.object({
  hook_event_name: optionalString,
  session_id: optionalString,
  sessionId: optionalString,
  agent_id: optionalString,
  cwd: optionalString,
  source: optionalString,
  notification_type: optionalString,
  tool_name: optionalString,
  tool_use_id: optionalString,
  parent_tool_use_id: optionalString,
  session_title: optionalString,
  prompt: optionalString,
  submitted_prompt: optionalString,
  last_assistant_message: optionalString,
  prompt_response: optionalString,
});

export function listEventNames(events: SessionEventTable): string[] {
  return [...new Set(Object.keys(events).map((key) => key.split(":")[0]!))];
}

/** The end of a call implies its success only for an agent that has another event for failures. */
function getFailureState(name: string, events: SessionEventTable): boolean | undefined {
  if (name.endsWith("Failure")) return true;
  return Object.hasOwn(events, `${name}Failure`) ? false : undefined;
}

/** Returns undefined if `payload` is not one of `events`, or names no session. */
export function parseSessionEvent(
  payload: object,
  query: URLSearchParams,
  events: SessionEventTable,
): Omit<SessionEvent, "agent"> | undefined {
  const fields = sessionPayloadSchema.parse(payload);
  const name = query.get(SESSION_EVENT_OPTION) || fields.hook_event_name || "";
  const session = fields.session_id ?? fields.sessionId;
  const detailedName = `${name}:${fields.notification_type ?? fields.tool_name}`;
  const key = [detailedName, name].find((candidate) => Object.hasOwn(events, candidate));
  if (!session || key === undefined) return undefined;
  const reported = events[key]!;
  // Compaction starts the session again in the middle of a turn.
  const activity = reported === "started" && fields.source === "compact" ? "updated" : reported;
  // A patch that was sent through a shell tool was screened under the id of that call.
  const toolUseId = (fields.tool_name === "apply_patch" && fields.parent_tool_use_id) || fields.tool_use_id;
  const prompt = activity === "prompted" ? (fields.submitted_prompt ?? fields.prompt) : undefined;
  const message = fields.last_assistant_message ?? fields.prompt_response;
  return {
    session,
    activity,
    isFromSubagent: fields.agent_id !== undefined,
    isResumed:
      activity === "started" && fields.source ? !NEW_SESSION_SOURCES.includes(fields.source) : undefined,
    finishedCall: CALL_END_PATTERN.test(name)
      ? { toolUseId, hasFailed: getFailureState(name, events) }
      : undefined,
    cwd: fields.cwd,
    title: fields.session_title,
    prompt: INJECTED_PROMPT_PATTERN.test(prompt ?? "") ? undefined : prompt,
    lastMessage: activity === "finished" && message !== EMPTY_MESSAGE ? message : undefined,
  };
}

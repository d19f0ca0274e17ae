import { findFailureFormatter, parseHookActivity, parseHookEvent } from "../../app/agents/hooks.ts";
import type { DisplayText } from "../../app/display/display-text.ts";
import { redactLine } from "../../app/display/redact.ts";
import type { Core } from "../core/core.ts";
import type { RouteContext } from "./route-context.ts";

/** Returns the response body in the agent's format, or `undefined` for an empty body (no decision). */
export async function answerHook(
  core: Core,
  agent: string,
  { body, query, remote, origin, disconnectSignal }: RouteContext,
): Promise<unknown> {
  const { approvals, sessions, editorSessions, unrecognizedPayloads } = core;
  const event = parseHookEvent(agent, body, query);
  if (event?.type === "answered-elsewhere") approvals.applyReport(event, remote);
  const activity = parseHookActivity(agent, body, query);
  if (activity) sessions.applyEvent(activity, remote, origin);
  if (activity) editorSessions.applyHookActivity(activity, remote);
  switch (event?.type) {
    case "ask":
      if (editorSessions.isDuplicate({ ...event.request, remote })) return undefined;
      return event.answer(await approvals.submitRequest({ ...event.request, remote }, disconnectSignal));
    case "screen": {
      const { request, escalation, ignoresFindings, formatDenial } = event;
      const options = { ignoresFindings, canDeny: formatDenial !== undefined };
      const result = await approvals.screenCall({ ...request, remote }, options);
      if (result.decision === "deny") return formatDenial!(result.reason);
      return result.decision === "ask" ? escalation : undefined;
    }
    case "reply":
      return event.body;
    case "unrecognized":
      unrecognizedPayloads.recordPayload(agent, event.reason);
      return answerFailedHook(core, agent, query, redactLine(`Unrecognized payload: ${event.reason}.`));
    case "answered-elsewhere":
    case undefined:
      return undefined;
  }
}

/** Returns the body that blocks a call that could not be checked. Returns undefined if the agent needs none, or during Pause. */
export function answerFailedHook(
  { settings }: Core,
  agent: string,
  query: URLSearchParams,
  cause: DisplayText,
): unknown {
  return settings.current.paused ? undefined : findFailureFormatter(agent, query)?.(cause);
}

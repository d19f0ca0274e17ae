import type { HookEvent } from "../protocol/hook-event.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import type { SessionEvent } from "../protocol/sessions.ts";
import type { AdapterEvent, AgentAdapter } from "./agent-adapter.ts";
import { HOLD_OPTION } from "./hook-command.ts";
import { describePayloadError } from "./payload-error.ts";
import { type Agent, findAgent } from "./registry.ts";
import { parseSessionEvent, SESSION_EVENT_OPTION } from "./session-events.ts";
import { markReadOnlyTool } from "./tools/tool-call.ts";
import { isRecord } from "./values.ts";
import { isVsCodePayload, parseVsCodeActivity, parseVsCodeEvent } from "./vscode/payloads.ts";

/** A payload with this key has it echoed, so that `plainsight doctor` can test a hook without a prompt. */
export const PROBE_KEY = "plainsight_probe";

/** Returns undefined if `agentId` is unknown, or if its adapter deliberately ignores `payload`. Never throws. */
export function parseHookEvent(
  agentId: string,
  payload: unknown,
  query: URLSearchParams,
): HookEvent | undefined {
  const agent = findAgent(agentId);
  if (!agent) return undefined;
  if (!isRecord(payload)) return { type: "unrecognized", reason: "payload: expected object" };
  if (typeof payload[PROBE_KEY] === "string")
    return { type: "reply", body: { [PROBE_KEY]: payload[PROBE_KEY] } };
  if (query.has(SESSION_EVENT_OPTION)) return undefined;
  try {
    // VS Code always has its own prompt, so its calls are not held.
    if (isVsCodePayload(agentId, payload))
      return query.has(HOLD_OPTION) ? undefined : parseVsCodeEvent(payload);
    const event = agent.adapter.parseHookPayload(payload, query);
    return event && attributeEvent(event, agent);
  } catch (error) {
    return { type: "unrecognized", reason: describePayloadError(error) };
  }
}

/** Returns undefined if an empty response leaves the call to the agent's own prompt, or if the hook only reports activity. */
export function findFailureFormatter(agentId: string, query: URLSearchParams): AgentAdapter["formatFailure"] {
  return query.has(SESSION_EVENT_OPTION) ? undefined : findAgent(agentId)?.adapter.formatFailure;
}

/** Returns what `payload` reports about its session. It may be a `HookEvent` too. */
export function parseHookActivity(
  agentId: string,
  payload: unknown,
  query: URLSearchParams,
): SessionEvent | undefined {
  if (isRecord(payload) && isVsCodePayload(agentId, payload)) return parseVsCodeActivity(payload);
  const events = findAgent(agentId)?.adapter.sessionEvents;
  const event = events && isRecord(payload) ? parseSessionEvent(payload, query, events) : undefined;
  return event && { ...event, agent: agentId };
}

/** Sets the fields of `event` that follow from the manifest of the agent that sent it. */
function attributeEvent(event: AdapterEvent, { id, readOnlyTools }: Agent): HookEvent {
  if (event.type === "unrecognized") return event;
  if (event.type === "answered-elsewhere") return { ...event, agent: id };
  const attributeRequest = (request: ApprovalRequest): ApprovalRequest => ({
    ...request,
    subject: markReadOnlyTool(request.subject, readOnlyTools),
    agent: id,
  });
  const request = attributeRequest(event.request);
  if (event.type === "ask" || !event.hold?.card) return { ...event, request };
  const card = { ...event.hold.card, request: attributeRequest(event.hold.card.request) };
  return { ...event, request, hold: { ...event.hold, card } };
}

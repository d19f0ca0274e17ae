import { findFailureFormatter, parseHookActivity, parseHookEvent } from "../../app/agents/hooks.ts";
import type { DisplayText } from "../../app/display/display-text.ts";
import { redactLine } from "../../app/display/redact.ts";
import type { HookEvent } from "../../app/protocol/hook-event.ts";
import type { Screening } from "../core/call-screener.ts";
import type { Core } from "../core/core.ts";
import { raceTimeout } from "../support/delay.ts";
import type { RouteContext } from "./route-context.ts";

/** After this time, a request is assumed to need a person. */
const AUTO_REVIEW_DETECTION_TIMEOUT_MS = 2000;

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
      return answerAskEvent(core, event, remote, disconnectSignal);
    case "screen":
      return answerScreenEvent(core, event, remote, disconnectSignal);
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

/** The first answer to a hook that can be held is also what applies if its second request fails. */
async function answerScreenEvent(
  core: Core,
  event: Extract<HookEvent, { type: "screen" }>,
  remote: boolean,
  disconnectSignal: AbortSignal,
): Promise<unknown> {
  const { approvals, heldCalls } = core;
  const { escalation, ignoresFindings, formatDenial, hold } = event;
  const request = { ...event.request, remote };
  const screenCall = (): Promise<Screening> =>
    approvals.screenCall(request, {
      ignoresFindings,
      canDeny: formatDenial !== undefined,
      canWait: hold !== undefined,
      awaitsCard: hold?.card !== undefined,
    });
  if (!hold?.isRepeated) {
    // This is a new call, so the outcome of an identical earlier one does not apply to it.
    heldCalls.deleteOutcomes(request);
    const screening = await screenCall();
    if (screening.decision === "pass" && !(hold && screening.completion)) return undefined;
    if (hold) heldCalls.addScreening(request, screening);
    if (screening.decision === "deny") return formatDenial!(screening.reason);
    return screening.decision === "ask" ? escalation : hold!.passAnswer;
  }
  // A pause since the first request must not release a call that was flagged.
  if (core.settings.current.paused) return undefined;
  const screening = heldCalls.takeScreening(request) ?? (await screenCall());
  if (screening.decision === "deny") return formatDenial!(screening.reason);
  const { decision } = (await screening.completion) ?? screening;
  if (decision === "pass") return hold.passAnswer;
  // Behind the ACP proxy, an escalated call comes back as the agent's request to its editor.
  const canEscalate = !["denies", "may-run"].includes(request.hook?.passBehavior ?? "");
  const asksInEditor = canEscalate && core.editorSessions.isAttached(request);
  if (!hold.card || asksInEditor) return escalation;
  return answerAskEvent(core, { type: "ask", ...hold.card, isHeld: true }, remote, disconnectSignal);
}

async function answerAskEvent(
  { approvals, editorSessions, heldCalls }: Core,
  event: Extract<HookEvent, { type: "ask" }>,
  remote: boolean,
  disconnectSignal: AbortSignal,
): Promise<unknown> {
  const timeoutMs = AUTO_REVIEW_DETECTION_TIMEOUT_MS;
  const detection = remote ? undefined : event.detectAutoReview?.(AbortSignal.timeout(timeoutMs));
  const request = { ...event.request, ...(detection && (await raceTimeout(detection, timeoutMs))), remote };
  const heldOutcome = event.isHeld ? undefined : heldCalls.takeOutcome(request);
  if (!event.isHeld && !heldOutcome && editorSessions.isDuplicate(request)) return undefined;
  const outcome = heldOutcome ?? (await approvals.submitRequest(request, disconnectSignal));
  if (event.isHeld) heldCalls.addOutcome(request, outcome);
  return event.answer(outcome);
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

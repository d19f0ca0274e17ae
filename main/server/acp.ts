import { once } from "node:events";
import { relocateRequest } from "../../app/agents/acp/call-directory.ts";
import { parseAcpBody } from "../../app/agents/acp/messages.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import { getSessionKey } from "../core/call-log.ts";
import type { Core } from "../core/core.ts";
import type { RouteContext } from "./route-context.ts";

/** Serves `plainsight acp`. Returns the chosen option, or `undefined` to leave the request to the editor. */
export async function answerAcp(
  { approvals, sessions, editorSessions, unrecognizedPayloads }: Core,
  { body, remote, disconnectSignal }: RouteContext,
): Promise<unknown> {
  const event = parseAcpBody(body);
  if (event?.type === "activity") return sessions.applyEvent(event.event, remote);
  if (event?.type === "ask") {
    let request: ApprovalRequest = { ...event.request, remote };
    const location = event.isLocatedByHook ? await editorSessions.takeHookLocation(request) : undefined;
    if (location) request = relocateRequest(request, location.cwd);
    return editorSessions.isDuplicate(request)
      ? undefined
      : event.answer(await approvals.submitRequest(request, disconnectSignal));
  }
  if (event?.type === "unrecognized") {
    const { agent, reason, partial } = event;
    unrecognizedPayloads.recordPayload(agent, `ACP ${reason}`);
    if (!partial) return undefined;
    const options = { ignoresFindings: true, canDeny: true };
    const { decision } = await approvals.screenCall({ ...partial.request, remote }, options);
    return decision === "deny" ? partial.denial : undefined;
  }
  if (!event) return undefined;
  const { agent, session } = event;
  const detachSession = editorSessions.attachSession(getSessionKey(agent, session, remote));
  // If the app started in the middle of a turn, the hook's request may have arrived before the session was known.
  approvals.handBackDuplicates((request) => !request.hook?.isInEditor && editorSessions.isDuplicate(request));
  if (!disconnectSignal.aborted) await once(disconnectSignal, "abort");
  detachSession();
  return sessions.applyEvent({ agent, session, activity: "ended" }, remote);
}

import { once } from "node:events";
import { parseAcpBody } from "../../app/agents/acp/messages.ts";
import { getSessionKey } from "../core/call-log.ts";
import type { Core } from "../core/core.ts";
import type { RouteContext } from "./route-context.ts";

/** Serves `plainsight acp`. Returns the chosen option, or `undefined` to leave the request to the editor. */
export async function answerAcp(
  { approvals, sessions, editorSessions }: Core,
  { body, remote, disconnectSignal }: RouteContext,
): Promise<unknown> {
  const event = parseAcpBody(body);
  if (event?.type === "activity") return sessions.applyEvent(event.event, remote);
  if (event?.type === "ask") {
    const request = { ...event.request, remote };
    return editorSessions.isDuplicate(request)
      ? undefined
      : event.answer(await approvals.submitRequest(request, disconnectSignal));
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

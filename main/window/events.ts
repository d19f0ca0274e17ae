import type { PendingRequestSummary } from "../../app/protocol/bridge.ts";
import type { Core } from "../core/core.ts";
import { createThrottle } from "../support/delay.ts";
import type { PendingRequest } from "../core/queue.ts";
import type { AppWindow } from "./window.ts";

/** Minimum interval between `recorded` events, each of which reloads the open page. */
const RECORDED_THROTTLE_MS = 300;
const SESSIONS_THROTTLE_MS = 50;

/** Sends the changes of the queue, the sessions and the store to the window. */
export function forwardCoreEvents(
  window: AppWindow,
  { queue, sessions, store, unrecognizedPayloads }: Core,
): void {
  const sentSummaries = new WeakMap<PendingRequest, string>();
  /** Returns the summary of `pending`, and whether it differs from the one that was last sent. */
  const takeSummary = (pending: PendingRequest): { request: PendingRequestSummary; isNew: boolean } => {
    const request = sessions.summarizeRequest(pending);
    const json = JSON.stringify(request);
    const isNew = json !== sentSummaries.get(pending);
    sentSummaries.set(pending, json);
    return { request, isNew };
  };
  for (const type of ["added", "updated"] as const)
    queue.on(type, (pending) => window.sendEvent({ type, request: takeSummary(pending).request }));
  queue.on("removed", ({ id }, { ending, by }) => window.sendEvent({ type: "removed", id, ending, by }));

  const sendSessions = (): void => {
    if (!window.browserWindow) return;
    const summaries = queue.listRequests().map(takeSummary);
    const requests = summaries.flatMap(({ request, isNew }) => (isNew ? request : []));
    window.sendEvent({ type: "sessions", sessions: sessions.listSessions(), requests });
  };
  sessions.on("changed", createThrottle(sendSessions, SESSIONS_THROTTLE_MS));

  const sendRecorded = createThrottle(() => window.sendEvent({ type: "recorded" }), RECORDED_THROTTLE_MS);
  store.on("written", sendRecorded);
  unrecognizedPayloads.on("changed", sendRecorded);
}

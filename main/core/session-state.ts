// The state transitions of an agent session.
import type { SessionEvent, SessionState } from "../../app/protocol/sessions.ts";
import type { AssessedRequest, Resolution } from "./queue.ts";

export function getStateAfterEvent(
  state: SessionState,
  { activity, isFromSubagent }: SessionEvent,
): SessionState {
  const isInTurn = state !== "finished" && state !== "idle";
  switch (activity) {
    case "started":
      return state === "unknown" ? "idle" : state;
    case "prompted":
    case "working":
      return isFromSubagent && !isInTurn ? state : "working";
    case "waiting":
      return "waiting";
    case "finished":
      return isFromSubagent ? state : "finished";
    case "interrupted":
      return isInTurn ? "idle" : state;
    case "updated":
    case "ended":
      return state;
  }
}

/** For an agent that reports its turns. `state` is the one that it last reported. */
export function getStateAfterRequest(
  state: SessionState,
  { request }: AssessedRequest,
  { ending, userInput }: Resolution,
): SessionState {
  if (userInput?.stopsTurn) return "idle";
  // The agent's own prompt was refused, or its turn was cancelled. Neither is reported.
  if (ending === "withdrawn") return state === "finished" || state === "idle" ? state : "unknown";
  if (ending === "allowed" || ending === "denied") return state === "waiting" ? "working" : state;
  return ending !== "in-terminal" && request.hook?.passBehavior === "prompts" ? "waiting" : state;
}

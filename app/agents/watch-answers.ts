// The answers to `PreToolUse`, the event through which calls are watched.
import type { Outcome } from "../protocol/request.ts";
import { createAnswerFormatter } from "./agent-adapter.ts";

function buildWatchAnswer(permissionDecision: string, permissionDecisionReason?: string): object {
  return {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason },
  };
}

/** Makes the agent ask, even in an automatic mode. An agent that cannot prompt refuses the call. */
export const WATCH_ESCALATION = buildWatchAnswer(
  "ask",
  "Plainsight found something in this call that a person should see.",
);

export function formatWatchDenial(reason: string): object {
  return buildWatchAnswer("deny", reason);
}

const formatDecision = createAnswerFormatter(buildWatchAnswer("allow"), (message, stopsTurn) => ({
  ...formatWatchDenial(message),
  ...(stopsTurn && { continue: false, stopReason: message }),
}));

/** An allow rule only withdraws the escalation, so that it never runs a call that the agent's mode would refuse. */
export function formatHeldAnswer(outcome: Outcome): unknown {
  return outcome.decision === "allow" && outcome.by === "rule" ? {} : formatDecision(outcome);
}

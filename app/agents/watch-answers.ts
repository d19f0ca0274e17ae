// The answers to `PreToolUse`, the event through which calls are watched.
import type { HookEvent } from "../protocol/hook-event.ts";
import type { ApprovalRequest, Outcome } from "../protocol/request.ts";
import { createAnswerFormatter } from "./agent-adapter.ts";
import { parseHoldQuery } from "./hook-command.ts";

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

/** Leaves the call to the agent's own permission checks. */
export const WATCH_PASS = {};

/** For an agent that ignores `ask`: the answer to a flagged call for which no decision arrives. */
export const UNANSWERED_DENIAL = formatWatchDenial(
  "Plainsight flagged this call for the user's approval, but got no answer: it was paused, closed or overloaded, or " +
    "the request timed out. The call did not run. Do not retry it or do the same another way before asking the user",
);

const formatDecision = createAnswerFormatter(buildWatchAnswer("allow"), (message, stopsTurn) => ({
  ...formatWatchDenial(message),
  ...(stopsTurn && { continue: false, stopReason: message }),
}));

/** An allow rule only withdraws the escalation, so that it never runs a call that the agent's mode would refuse. */
export function formatHeldAnswer(outcome: Outcome): unknown {
  if (outcome.decision === "allow" && outcome.by === "rule") return WATCH_PASS;
  return formatDecision(outcome) ?? WATCH_ESCALATION;
}

const formatPassOrDenial = createAnswerFormatter(WATCH_PASS, formatWatchDenial);

/** Like `formatHeldAnswer`, for an agent that accepts neither `ask` nor `allow`. */
export function formatFinalAnswer(outcome: Outcome): unknown {
  return formatPassOrDenial(outcome) ?? UNANSWERED_DENIAL;
}

/** These tools are watched only for deny and ask rules: their effects are guessed, so findings would often be wrong. */
const MCP_TOOL_PREFIX = "mcp__";

/** Returns the matcher of a watch hook for `toolNames` and every MCP tool. */
export function buildWatchMatcher(toolNames: string[]): string {
  return `^(?:${MCP_TOOL_PREFIX}.*|${toolNames.join("|")})$`;
}

type ScreenEvent = Extract<HookEvent, { type: "screen" }>;

/** `card` is used only if `query` is that of a hook that can be held. */
export function buildScreenEvent(
  toolName: string,
  query: URLSearchParams,
  {
    card,
    ...fields
  }: Pick<ScreenEvent, "request" | "escalation" | "formatDenial"> &
    Pick<NonNullable<ScreenEvent["hold"]>, "card">,
): ScreenEvent {
  const hold = parseHoldQuery(query);
  return {
    type: "screen",
    ...fields,
    ignoresFindings: toolName.startsWith(MCP_TOOL_PREFIX),
    ...(hold && { hold: { ...hold, passAnswer: WATCH_PASS, card } }),
  };
}

/** For an agent that runs a call after `ask`: its hook waits for the card, and denies the call without an answer. */
export function buildFinalScreenEvent(
  toolName: string,
  query: URLSearchParams,
  request: ApprovalRequest,
  answer = formatFinalAnswer,
): ScreenEvent {
  return buildScreenEvent(toolName, query, {
    // An unknown directory is a caution, which alone must not cause a card.
    request: { ...request, hook: { ...request.hook!, unknownDirectory: false } },
    escalation: UNANSWERED_DENIAL,
    formatDenial: formatWatchDenial,
    card: { request, answer },
  });
}

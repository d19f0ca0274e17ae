// For an agent that runs one hook before every call, whether or not it would have prompted.
import type { ApprovalRequest, Outcome } from "../protocol/request.ts";
import type { AdapterEvent, HookBuilder } from "./agent-adapter.ts";
import { ALL_CALLS_OPTION, type ConnectChoices, WATCH_OPTION } from "./agent-manifest.ts";
import { parseHoldQuery, SILENT_ANSWER } from "./hook-command.ts";

/** Returns undefined without `watch`: such an agent has no other hook that could ask. */
export function buildCallHook(buildHook: HookBuilder, { watch, all }: ConnectChoices): string | undefined {
  if (!watch) return undefined;
  return (all ? buildHook("ask", ALL_CALLS_OPTION.name) : buildHook("long-hold", WATCH_OPTION.name)).line;
}

/** `query` is that of a hook from `buildCallHook`, or of an outdated one, which has the mode `ask` and no option. */
export function buildCallEvent(
  call: ApprovalRequest & Required<Pick<ApprovalRequest, "hook">>,
  answer: (outcome: Outcome) => unknown,
  query: URLSearchParams,
): AdapterEvent {
  const request = { ...call, hook: { ...call.hook, onlyIfFlagged: !query.has(ALL_CALLS_OPTION.name) } };
  const hold = parseHoldQuery(query);
  if (!hold) return { type: "ask", request, answer };
  return {
    type: "screen",
    request,
    // The agent cannot be made to ask, so a card without an answer leaves the call to its own policy.
    escalation: SILENT_ANSWER,
    formatDenial: (reason) => answer({ decision: "deny", by: "rule", reason }),
    hold: { ...hold, passAnswer: SILENT_ANSWER, card: { request, answer } },
  };
}

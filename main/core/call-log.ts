import { hash } from "node:crypto";
import { isAbsolute } from "node:path";
import { mayLeaveCodexSandbox } from "../../app/agents/manifests.ts";
import type { RequestSummary } from "../../app/protocol/bridge.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";

/** A settled hook request. It holds no raw text. */
export interface SettledCall {
  sessionKey: string;
  call: string;
  arrivedAt: number;
  endedAt: number;
  isDenied: boolean;
  summary: RequestSummary;
  /** Its row in the history table, unless the write failed. */
  rowId: number | undefined;
}

const MAX_CALL_COUNT = 2000;
/** Upper bound on a hook's start-up time. A model's round trip, which a retry requires, takes longer. */
const HOOK_LATENCY_MS = 500;

export function getSessionKey(
  agent: string | undefined,
  session: string | undefined,
  remote = false,
): string {
  return JSON.stringify([agent, session, remote]);
}

/** For a subagent's request, returns the key of the session that started the subagent. */
export function getRootSessionKey({ agent, session, remote, hook }: ApprovalRequest): string {
  return getSessionKey(agent, hook?.parentSession ?? session, remote);
}

/** The hooks of one call share no id, so a call is identified by all that decides what it does. */
export function getCallKey(request: ApprovalRequest): string {
  const { agent, session, remote, subject, cwd, env, sandboxExit } = request;
  // Codex's hooks report different directories for one patch, on which absolute paths do not depend.
  const isAbsoluteEdit = subject.kind === "edit" && subject.changes.every(({ path }) => isAbsolute(path));
  const directory = isAbsoluteEdit ? undefined : cwd;
  // Every card of Codex says that its call may leave the sandbox. Only its second hook can report that it will.
  const ignoresExit = mayLeaveCodexSandbox(request) && sandboxExit?.host === undefined;
  const args = Object.entries(request.arguments ?? {}).filter(
    ([name, value]) => !(ignoresExit && name === "sandbox_permissions" && value === "require_escalated"),
  );
  const exit = ignoresExit ? undefined : sandboxExit;
  const identity = [getSessionKey(agent, session, remote), subject, args, directory, env, exit];
  return hash("sha256", JSON.stringify(identity));
}

/** Whether a request received at `arrivedAt` could have been pending in the agent at `time`. */
export function hadArrivedBy(arrivedAt: number, time: number): boolean {
  return arrivedAt <= time + HOOK_LATENCY_MS;
}

/** Recently settled requests of agents whose own prompt is open at the same time as the card. */
export class CallLog {
  #calls: SettledCall[] = [];

  addCall(call: SettledCall): void {
    this.#calls.push(call);
    if (this.#calls.length > MAX_CALL_COUNT) this.#calls.shift();
  }

  deleteSession(sessionKey: string): void {
    this.#calls = this.#calls.filter((call) => call.sessionKey !== sessionKey);
  }

  /** Whether the session had a denial while a request received at `arrivedAt` was pending. */
  hasDenialSince(sessionKey: string, arrivedAt: number): boolean {
    return this.#calls.some(
      (call) => call.sessionKey === sessionKey && call.isDenied && hadArrivedBy(arrivedAt, call.endedAt),
    );
  }

  /**
   * Removes and returns the request that accounts for one execution of `call`. A denied request qualifies only if it
   * was pending at `startedAt` and no identical request was released in its lifetime or later.
   * `startedAt` is undefined if `call` is a unique id.
   */
  takeExecutedCall(sessionKey: string, call: string, startedAt?: number): SettledCall | undefined {
    const candidates = this.#calls.filter(
      (settled) =>
        settled.sessionKey === sessionKey &&
        settled.call === call &&
        hadArrivedBy(settled.arrivedAt, startedAt ?? Infinity),
    );
    const denied = candidates.findLast(
      ({ isDenied, endedAt }) => isDenied && (startedAt ?? 0) <= endedAt + HOOK_LATENCY_MS,
    );
    const released = candidates.findLast(
      ({ isDenied, endedAt }) => !isDenied && endedAt >= (denied?.arrivedAt ?? 0),
    );
    const executed = released ?? denied;
    this.#calls = this.#calls.filter((settled) => settled !== executed);
    return executed;
  }
}

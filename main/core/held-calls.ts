import { hash } from "node:crypto";
import type { ApprovalRequest, Outcome } from "../../app/protocol/request.ts";
import { getSessionKey } from "./call-log.ts";

/** How long after a held hook's answer the agent's own request for the same call is expected. */
const FOLLOW_UP_TIMEOUT_MS = 60_000;

/**
 * The outcomes of calls whose watch hook was held for a card. The agent may still ask about such a call, as under one
 * of its own `ask` rules, and that request gets the same outcome instead of a second card. It holds no raw text.
 */
export class HeldCalls {
  readonly #outcomes = new Map<string, { outcome: Outcome; expiresAt: number }>();

  addOutcome(request: ApprovalRequest, outcome: Outcome): void {
    // An agent does not ask about a call that was denied.
    if (outcome.decision === "deny") return;
    this.#deleteExpired();
    this.#outcomes.set(getCallKey(request), { outcome, expiresAt: Date.now() + FOLLOW_UP_TIMEOUT_MS });
  }

  /** Removes and returns the outcome of the held call that is identical to `request`. */
  takeOutcome(request: ApprovalRequest): Outcome | undefined {
    this.#deleteExpired();
    if (this.#outcomes.size === 0) return undefined;
    const key = getCallKey(request);
    const entry = this.#outcomes.get(key);
    this.#outcomes.delete(key);
    return entry?.outcome;
  }

  #deleteExpired(): void {
    for (const [key, { expiresAt }] of this.#outcomes)
      if (expiresAt <= Date.now()) this.#outcomes.delete(key);
  }
}

/** The two hooks share no call id, so a call is identified by all that decides what it does. */
function getCallKey(request: ApprovalRequest): string {
  const { agent, session, remote, subject, cwd, env, sandboxExit } = request;
  const identity = [getSessionKey(agent, session, remote), subject, request.arguments, cwd, env, sandboxExit];
  return hash("sha256", JSON.stringify(identity));
}

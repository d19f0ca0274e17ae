import { hash } from "node:crypto";
import { mayLeaveCodexSandbox } from "../../app/agents/manifests.ts";
import type { ApprovalRequest, Outcome } from "../../app/protocol/request.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import type { Screening } from "./call-screener.ts";
import { getCallKey } from "./call-log.ts";

/** How long after a held hook's answer the agent's own request for the same call is expected. */
const FOLLOW_UP_TIMEOUT_MS = 60_000;
const MAX_SCREENINGS = 200;

/**
 * The outcomes of calls whose watch hook was held for a card. The agent may still ask about such a call, as under one
 * of its own `ask` rules, and that request gets the same outcome instead of a second card. It holds no raw text.
 */
export class HeldCalls {
  /** Oldest first. Identical calls may be held concurrently. */
  #outcomes: { callKey: string; outcome: Outcome; expiresAt: number }[] = [];
  readonly #screenings = new BoundedMap<string, Screening>(MAX_SCREENINGS);

  /** Keeps the result of a hook's first request for its second. */
  addScreening(request: ApprovalRequest, screening: Screening): void {
    this.#screenings.set(getScreeningKey(request), screening);
  }

  takeScreening(request: ApprovalRequest): Screening | undefined {
    const key = getScreeningKey(request);
    const screening = this.#screenings.get(key);
    this.#screenings.delete(key);
    return screening;
  }

  addOutcome(request: ApprovalRequest, outcome: Outcome): void {
    // An agent does not ask about a call that was denied.
    if (outcome.decision === "deny") return;
    // The rule may not cover leaving the sandbox, so the agent's own request is matched against the rules again.
    if (outcome.by === "rule" && mayLeaveCodexSandbox(request)) return;
    this.#deleteExpired();
    this.#outcomes.push({
      callKey: getCallKey(request),
      outcome,
      expiresAt: Date.now() + FOLLOW_UP_TIMEOUT_MS,
    });
  }

  /** Removes and returns the oldest outcome of a held call that is identical to `request`. */
  takeOutcome(request: ApprovalRequest): Outcome | undefined {
    this.#deleteExpired();
    if (this.#outcomes.length === 0) return undefined;
    const key = getCallKey(request);
    const index = this.#outcomes.findIndex(({ callKey }) => callKey === key);
    return index < 0 ? undefined : this.#outcomes.splice(index, 1)[0]!.outcome;
  }

  /** Removes the outcomes of all held calls that are identical to `request`. */
  deleteOutcomes(request: ApprovalRequest): void {
    if (this.#outcomes.length === 0) return;
    const key = getCallKey(request);
    this.#outcomes = this.#outcomes.filter(({ callKey }) => callKey !== key);
  }

  #deleteExpired(): void {
    this.#outcomes = this.#outcomes.filter(({ expiresAt }) => expiresAt > Date.now());
  }
}

function getScreeningKey(request: ApprovalRequest): string {
  return `${getCallKey(request)}:${hash("sha256", request.hook?.toolUseId ?? "")}`;
}

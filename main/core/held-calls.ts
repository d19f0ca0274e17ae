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
  readonly #outcomes = new Map<string, { outcome: Outcome; expiresAt: number }>();
  readonly #screenings = new BoundedMap<string, Screening>(MAX_SCREENINGS);

  /** Keeps the result of a hook's first request for its second. */
  addScreening(request: ApprovalRequest, screening: Screening): void {
    this.#screenings.set(getCallKey(request), screening);
  }

  takeScreening(request: ApprovalRequest): Screening | undefined {
    const key = getCallKey(request);
    const screening = this.#screenings.get(key);
    this.#screenings.delete(key);
    return screening;
  }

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

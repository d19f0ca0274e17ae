import type { ApprovalRequest, Outcome } from "./request.ts";

export interface CallReport {
  agent: string;
  session: string;
  call?: string;
  /** The call was approved or has run. `durationMs` is its run time, set if `call` is not unique to one request. */
  executed?: { durationMs?: number };
  /** The call may have been rejected as a side effect of a denial of another request in the session. */
  rejectsSiblings?: boolean;
}

/** What an agent's payload means. A body of `undefined` is sent empty: "no opinion". */
export type HookEvent =
  /** Ask, then send `answer(outcome)`. */
  | {
      type: "ask";
      request: ApprovalRequest;
      answer: (outcome: Outcome) => unknown;
      /** A watch hook is held for it, so the agent may yet ask about the same call. */
      isHeld?: boolean;
      /** Reads the disk, and returns what to change in `request` if the agent would settle it without a person. */
      detectAutoReview?: (signal: AbortSignal) => Promise<Partial<ApprovalRequest> | undefined>;
    }
  /** Ask nobody; send `escalation` if the request has a caution or danger finding, or a deny or ask rule matches. */
  | {
      type: "screen";
      request: ApprovalRequest;
      escalation: unknown;
      /** Only a rule escalates it. */
      ignoresFindings?: boolean;
      /** For an agent whose escalated call does not come back as a request: the answer if a deny rule matches. */
      formatDenial?: (reason: string) => unknown;
      /** Set if the hook has the mode `hold`, so that it can wait for a snapshot or a card. */
      hold?: {
        /** This is the hook's second request. */
        isRepeated: boolean;
        /** A body that is not empty, and leaves the call to the agent. */
        passAnswer: unknown;
        /** Set if the agent cannot ask, so that the hook waits for a card instead of escalating. */
        card?: { request: ApprovalRequest; answer: (outcome: Outcome) => unknown };
      };
    }
  /**
   * The agent no longer waits: remove the oldest pending request with this `call`, or all of the session's if it
   * is unset.
   */
  | ({ type: "answered-elsewhere" } & CallReport)
  /** The adapter does not understand the payload. `reason` is raw text that names fields, never their values. */
  | { type: "unrecognized"; reason: string }
  | { type: "reply"; body: unknown };

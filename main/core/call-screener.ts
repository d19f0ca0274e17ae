import { EventEmitter } from "node:events";
import type { PolicyResult } from "../../app/policy/evaluate-policy.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import { raceTimeout } from "../support/delay.ts";
import type { PolicyService } from "./policy-service.ts";
import type { AssessedRequest } from "./queue.ts";
import type { ReleaseGate } from "./release-gate.ts";
import { type RequestPipeline, SCREENING_TIMEOUT_MS } from "./request-pipeline.ts";
import type { SnapshotService } from "./snapshot-service.ts";

interface Dependencies {
  pipeline: RequestPipeline;
  policy: PolicyService;
  gate: ReleaseGate;
  snapshots: SnapshotService;
  /** Records the denial, and returns the reason for the caller. */
  denyCall: (assessed: AssessedRequest, result: PolicyResult) => string;
}

export interface ScreeningOptions {
  ignoresFindings?: boolean;
  canDeny?: boolean;
  /** The caller will wait for the `completion` of the result. */
  canWait?: boolean;
  /** After `ask`, the call runs only if a card allows it, so its copy can be left until then. */
  awaitsCard?: boolean;
}

/** With `ask`, the agent must escalate the call to its own prompt, or its hook must wait for a card. */
export type Screening =
  | { decision: "deny"; reason: string }
  /** With `completion`, a snapshot is still being saved, and `decision` holds for a caller that does not wait for it. */
  | { decision: "pass" | "ask"; completion?: Promise<Screening> };

/** Decides the calls that an agent would approve by itself. It queues nothing. */
export class CallScreener extends EventEmitter<{
  assessed: [AssessedRequest];
  /** Emitted once the call's copy is saved. `decision` is what the agent was told. */
  screened: [AssessedRequest, decision: "pass" | "ask"];
}> {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    super();
    this.#dependencies = dependencies;
  }

  /** Returns within `SCREENING_TIMEOUT_MS`, since a hook that gets no answer lets the call run. */
  async screenCall(request: ApprovalRequest, options: ScreeningOptions): Promise<Screening> {
    const { pipeline, policy, snapshots, denyCall } = this.#dependencies;
    const deadline = Date.now() + SCREENING_TIMEOUT_MS;
    const assessment = pipeline.screenRequest(request);
    const assessed = await raceTimeout(assessment, SCREENING_TIMEOUT_MS);
    // A call that could not be checked must not run unasked.
    if (!assessed)
      return options.canWait && !options.awaitsCard
        ? { decision: "ask", completion: this.#escalateLate(assessment) }
        : { decision: "ask" };
    this.emit("assessed", assessed);
    const result = policy.evaluateRequest(assessed, { ...options, isEscalationOnly: true });
    if (result.decision === "deny" && options.canDeny)
      return { decision: "deny", reason: denyCall(assessed, result) };

    const completion = this.#saveAndDecide(assessed, options, options.canWait ? undefined : deadline);
    const timelyDecision = await raceTimeout(completion, deadline - Date.now());
    const isHarmless =
      result.decision === "pass" && snapshots.listLostPaths(assessed, "unasked").length === 0;
    const decision = timelyDecision ?? (isHarmless ? "pass" : "ask");
    const reported = completion.then((lateDecision): Screening => {
      this.emit("screened", assessed, options.canWait ? lateDecision : decision);
      return { decision: lateDecision };
    });
    return timelyDecision ? reported : { decision, completion: reported };
  }

  async #saveAndDecide(
    assessed: AssessedRequest,
    options: ScreeningOptions,
    deadline: number | undefined,
  ): Promise<"pass" | "ask"> {
    const { gate } = this.#dependencies;
    const { decision } = await gate.decideRequest(assessed, { ...options, deadline, isEscalationOnly: true });
    if (decision === "pass") return "pass";
    if (!options.awaitsCard) await this.#saveEscalated(assessed);
    return "ask";
  }

  /** Saves and records a call that is escalated because its `assessment` was not finished in time. */
  async #escalateLate(assessment: Promise<AssessedRequest | undefined>): Promise<Screening> {
    const assessed = await assessment;
    if (assessed) {
      this.emit("assessed", assessed);
      await this.#saveEscalated(assessed);
      this.emit("screened", assessed, "ask");
    }
    return { decision: "ask" };
  }

  /** Yes in the agent's own prompt bypasses the card. */
  async #saveEscalated(assessed: AssessedRequest): Promise<void> {
    const { gate, snapshots } = this.#dependencies;
    const save = gate.saveCall(assessed, "card");
    if (save) snapshots.keepEscalatedCopy(assessed, save);
    await save;
  }
}

import { EventEmitter } from "node:events";
import type { PolicyResult } from "../../app/policy/evaluate-policy.ts";
import type { CallReport } from "../../app/protocol/hook-event.ts";
import { MAX_PENDING_BYTES, MAX_PENDING_REQUESTS } from "../../app/protocol/limits.ts";
import type { ApprovalRequest, Outcome } from "../../app/protocol/request.ts";
import type { AuditLog } from "./audit-log.ts";
import { CallLog, getSessionKey, hadArrivedBy, type SettledCall } from "./call-log.ts";
import { CallScreener, type Screening, type ScreeningOptions } from "./call-screener.ts";
import { raceTimeout } from "../support/delay.ts";
import type { PolicyService } from "./policy-service.ts";
import {
  type AssessedRequest,
  type PendingRequest,
  type Queue,
  type ReceivedRequest,
  receiveRequest,
  type Resolution,
} from "./queue.ts";
import type { ReleaseGate } from "./release-gate.ts";
import { RequestError } from "./request-error.ts";
import type { RequestPipeline } from "./request-pipeline.ts";
import { describeDenial } from "./rule-wording.ts";
import type { SnapshotService } from "./snapshot-service.ts";

interface Dependencies {
  queue: Queue;
  pipeline: RequestPipeline;
  policy: PolicyService;
  auditLog: AuditLog;
  gate: ReleaseGate;
  snapshots: SnapshotService;
}

/** How long an outcome other than an allow waits for its history row, which waits for the disk. */
const STORAGE_TIMEOUT_MS = 250;
const ALLOWED_BY_RULE: Resolution = { ending: "allowed", by: "rule" };
const TIMED_OUT: Resolution = { ending: "timed-out", by: "timeout", reason: "Nobody answered in time." };
const WITHDRAWN: Resolution = { ending: "withdrawn", by: "caller" };
const PAUSED: Resolution = { ending: "handed-back", by: "app", reason: "Plainsight is paused." };
const UNFLAGGED: Resolution = { ending: "unasked", by: "app", reason: "Nothing in it was flagged." };
const DUPLICATE: Resolution = {
  ending: "handed-back",
  by: "app",
  reason: "The agent also asks through its editor.",
};
const IN_TERMINAL: Resolution = { ending: "in-terminal", by: "caller" };
const REJECTED_WITH_SIBLING: Resolution = {
  ending: "denied",
  by: "caller",
  reason: "You denied another request of this session, and the agent rejected this one with it.",
};
const QUIT: Resolution = { ending: "interrupted", by: "app", reason: "Plainsight has quit." };

/** Resolves each request exactly once: has it assessed, evaluates the policy, and otherwise queues it. */
export class ApprovalService extends EventEmitter<{
  arrived: [ApprovalRequest];
  /** Emitted before anything is decided, saved or recorded for it. */
  assessed: [AssessedRequest, isWatched: boolean];
  reported: [CallReport, remote: boolean];
  resolved: [AssessedRequest, Resolution];
  /** A watched call was passed or escalated, and its copy is saved. */
  screened: [AssessedRequest, decision: "pass" | "ask"];
  lateDenial: [SettledCall];
}> {
  readonly #queue: Queue;
  readonly #pipeline: RequestPipeline;
  readonly #policy: PolicyService;
  readonly #auditLog: AuditLog;
  readonly #gate: ReleaseGate;
  readonly #snapshots: SnapshotService;
  readonly #screener: CallScreener;
  /** Requests that are queued or being assessed. Aborting with a `Resolution` resolves one. */
  readonly #activeRequests = new Map<ApprovalRequest, AbortController>();
  readonly #arrivalTimes = new WeakMap<ApprovalRequest, number>();
  readonly #callLog = new CallLog();
  /** The history writes of ended requests whose links are not known yet. */
  readonly #deferredWrites = new Set<() => void>();
  /** Disk reads finish in any order, so deferred history rows are chained to keep the order of the queue. */
  #lastDeferredArrival?: Promise<void>;
  #activeBytes = 0;
  #isPaused = false;
  #isClosed = false;

  constructor({ queue, pipeline, policy, auditLog, gate, snapshots }: Dependencies) {
    super();
    this.#queue = queue;
    this.#pipeline = pipeline;
    this.#policy = policy;
    this.#auditLog = auditLog;
    this.#gate = gate;
    this.#snapshots = snapshots;
    const denyCall = (assessed: AssessedRequest, result: PolicyResult): string =>
      this.#applyRuleDecision(assessed, result)!.reason!;
    this.#screener = new CallScreener({ pipeline, policy, gate, snapshots, denyCall });
    this.#screener.on("assessed", (assessed) => this.emit("assessed", assessed, true));
    this.#screener.on("screened", (assessed, decision) => this.emit("screened", assessed, decision));
  }

  /** `disconnectSignal` is aborted when the caller disconnects. */
  async submitRequest(
    request: ApprovalRequest,
    disconnectSignal: AbortSignal,
  ): Promise<Outcome & { id: string }> {
    const received = receiveRequest(request);
    const { id, arrivedAt, bytes } = received;
    if (this.#activeRequests.size >= MAX_PENDING_REQUESTS || this.#activeBytes + bytes > MAX_PENDING_BYTES) {
      throw new RequestError("queue-full", "Too much is waiting already: at most 2,000 requests or 128 MiB.");
    }
    const cancellation = new AbortController();
    const withdraw = (): void => cancellation.abort(WITHDRAWN);
    const timeoutTimer =
      request.timeoutMs && setTimeout(() => cancellation.abort(TIMED_OUT), request.timeoutMs);
    disconnectSignal.addEventListener("abort", withdraw);
    if (disconnectSignal.aborted) withdraw();
    this.#activeRequests.set(request, cancellation);
    this.#arrivalTimes.set(request, arrivedAt);
    this.#activeBytes += bytes;
    try {
      this.emit("arrived", request);
      const assessed = await this.#assessRequest(received, cancellation);
      this.emit("assessed", assessed, false);
      const resolution = await this.#resolveRequest(assessed, cancellation.signal);
      this.#logCall(assessed, resolution);
      this.emit("resolved", assessed, resolution);
      return { id, ...toOutcome(resolution) };
    } finally {
      clearTimeout(timeoutTimer);
      disconnectSignal.removeEventListener("abort", withdraw);
      this.#activeRequests.delete(request);
      this.#activeBytes -= bytes;
    }
  }

  /** Decides a watched call. Nothing is queued. */
  async screenCall(request: ApprovalRequest, options: ScreeningOptions = {}): Promise<Screening> {
    return this.#isClosed || this.#isPaused
      ? { decision: "pass" }
      : this.#screener.screenCall(request, options);
  }

  /** For `ReviewSession` only. Returns false if the request is no longer pending. */
  applyAnswer(id: string, resolution: Resolution): boolean {
    this.expireOverdue();
    return this.#queue.settle(id, resolution);
  }

  /** For `ReviewSession` only. Settles each of the queued `requests` for which the policy now gives `decision`. */
  async applyRules(requests: PendingRequest[], decision: "allow" | "deny"): Promise<void> {
    for (const pending of requests) {
      await this.#pipeline.refreshRequest(pending);
      await this.#pipeline.matchRules(pending);
      this.expireOverdue();
      const result =
        decision === "allow"
          ? await this.#gate.decideRequest(pending)
          : this.#policy.evaluateRequest(pending);
      if (!this.#queue.get(pending.id) || result.decision !== decision) continue;
      const resolution = this.#applyRuleDecision(pending, result);
      if (resolution) this.#queue.settle(pending.id, resolution);
    }
  }

  /**
   * Settles the oldest waiting request of `report.call`, or without a `call`, all of the session's.
   * Emits `lateDenial` if the report is of a denied call that ran.
   */
  applyReport(report: CallReport, remote: boolean): void {
    const { agent, session, call, executed, rejectsSiblings } = report;
    this.emit("reported", report, remote);
    const sessionKey = getSessionKey(agent, session, remote);
    const startedAt = executed?.durationMs === undefined ? undefined : Date.now() - executed.durationMs;
    for (const [request, cancellation] of this.#activeRequests) {
      if (cancellation.signal.aborted || !request.hook || (call !== undefined && request.hook.call !== call))
        continue;
      if (getSessionKey(request.agent, request.session, request.remote) !== sessionKey) continue;
      const arrivedAt = this.#arrivalTimes.get(request)!;
      if (!hadArrivedBy(arrivedAt, startedAt ?? Infinity)) continue;
      const isRejected = rejectsSiblings && this.#callLog.hasDenialSince(sessionKey, arrivedAt);
      cancellation.abort(isRejected ? REJECTED_WITH_SIBLING : IN_TERMINAL);
      if (call !== undefined) return;
    }
    if (call === undefined) return this.#callLog.deleteSession(sessionKey);
    const settled = executed && this.#callLog.takeExecutedCall(sessionKey, call, startedAt);
    if (settled?.isDenied) this.emit("lateDenial", settled);
  }

  /** Hands back the requests that `isSelected` accepts, since the ACP proxy asks about the same calls. */
  handBackDuplicates(isSelected: (request: ApprovalRequest) => boolean): void {
    for (const [request, cancellation] of this.#activeRequests)
      if (isSelected(request)) cancellation.abort(DUPLICATE);
  }

  /** Times out the requests whose deadline has passed. Timers do not advance during system sleep. */
  expireOverdue(): void {
    for (const { id, deadline = Infinity } of this.#queue.listRequests()) {
      if (deadline <= Date.now()) this.#queue.settle(id, TIMED_OUT);
    }
  }

  setPaused(paused: boolean): void {
    this.#isPaused = paused;
    if (paused && !this.#isClosed) this.#cancelActiveRequests(PAUSED);
  }

  close(): void {
    this.#isClosed = true;
    this.#cancelActiveRequests(QUIT);
    for (const write of this.#deferredWrites) write();
  }

  #assessRequest(received: ReceivedRequest, cancellation: AbortController): Promise<AssessedRequest> {
    if (this.#isPaused || this.#isClosed) cancellation.abort(this.#isClosed ? QUIT : PAUSED);
    return cancellation.signal.aborted
      ? this.#pipeline.assessText(received)
      : this.#pipeline.assessRequest(received, "ask");
  }

  #logCall(pending: AssessedRequest, { ending, by }: Resolution): void {
    const { agent, session, remote, hook } = pending.request;
    // No execution report follows a request that the agent itself ended.
    if (hook?.call === undefined || by === "caller") return;
    this.#callLog.addCall({
      sessionKey: getSessionKey(agent, session, remote),
      call: hook.call,
      arrivedAt: pending.arrivedAt,
      endedAt: Date.now(),
      isDenied: ending === "denied",
      summary: pending.view.summary,
      rowId: this.#auditLog.getRowId(pending),
    });
  }

  #cancelActiveRequests(resolution: Resolution): void {
    for (const cancellation of this.#activeRequests.values()) cancellation.abort(resolution);
  }

  /** Records an `allow` or `deny` result and returns its resolution. An allow that cannot be recorded is discarded. */
  #applyRuleDecision(pending: AssessedRequest, result: PolicyResult): Resolution | undefined {
    if (result.decision === "deny") {
      const denial: Resolution = {
        ending: "denied",
        by: "rule",
        reason: describeDenial(result.matchedRules[0]!),
      };
      void this.#writeWhenLoaded(pending, () => this.#auditLog.recordRuleResolution(pending, denial, result));
      return denial;
    }
    if (result.decision !== "allow" || pending.isLoading) return undefined;
    const isRecorded = this.#auditLog.recordRuleResolution(pending, ALLOWED_BY_RULE, result);
    return isRecorded ? ALLOWED_BY_RULE : undefined;
  }

  /** A link can show that the text of a request is a secret, so `write` waits for the disk, unless the app quits. */
  async #writeWhenLoaded(assessed: AssessedRequest, write: () => void): Promise<void> {
    if (!assessed.isLoading || this.#isClosed) return write();
    const writeOnce = (): void => {
      if (this.#deferredWrites.delete(writeOnce)) write();
    };
    this.#deferredWrites.add(writeOnce);
    await raceTimeout(this.#pipeline.loadDisk(assessed).then(writeOnce), STORAGE_TIMEOUT_MS);
  }

  async #recordResolution(assessed: AssessedRequest, resolution: Resolution): Promise<Resolution> {
    const isDenied = resolution === PAUSED && assessed.request.hook?.passBehavior === "denies";
    const recorded: Resolution = isDenied ? { ...resolution, ending: "denied" } : resolution;
    await this.#writeWhenLoaded(assessed, () => this.#auditLog.recordResolution(assessed, recorded));
    return recorded;
  }

  async #resolveRequest(assessed: AssessedRequest, cancellation: AbortSignal): Promise<Resolution> {
    if (cancellation.aborted) return this.#recordResolution(assessed, cancellation.reason as Resolution);
    const escalatedCopy = this.#snapshots.adoptEscalatedCopy(assessed);
    const result = await this.#gate.decideRequest(assessed, { isPaused: this.#isPaused });
    if (cancellation.aborted) return this.#recordResolution(assessed, cancellation.reason as Resolution);
    if (result.decision === "pass")
      return this.#recordResolution(assessed, result.reason === "paused" ? PAUSED : UNFLAGGED);
    const resolution = this.#applyRuleDecision(assessed, result);
    if (resolution) return resolution;
    // An agent that reports its calls asks in its own prompt at the same time, and Yes there bypasses the card.
    // With `may-run`, a pause or a quit releases the call, and cannot wait for a copy.
    const { call, passBehavior } = assessed.request.hook ?? {};
    if ((call !== undefined || passBehavior === "may-run") && !escalatedCopy)
      void this.#saveUnanswered(assessed);
    return this.#waitForAnswer(assessed, cancellation);
  }

  async #saveUnanswered(assessed: AssessedRequest): Promise<void> {
    if (assessed.isLoading) await this.#pipeline.loadDisk(assessed);
    const copy = await this.#gate.saveCall(assessed, "card");
    const pending = this.#queue.get(assessed.id);
    // Its card may have promised this copy.
    if (pending && copy?.skipReason) this.#pipeline.renewCard(pending);
  }

  /** A request that a person hands back may be run by its agent, so it is saved like one that is allowed. */
  async #completeAnswer(pending: PendingRequest, resolution: Resolution): Promise<Resolution> {
    if (resolution.by === "rule") return resolution;
    if (resolution.ending === "handed-back" && resolution.by === "user") await this.#saveUnanswered(pending);
    return this.#recordResolution(pending, resolution);
  }

  async #waitForAnswer(assessed: AssessedRequest, cancellation: AbortSignal): Promise<Resolution> {
    const pending = await this.#pipeline.addCard(assessed);
    if (cancellation.aborted) return this.#recordResolution(pending, cancellation.reason as Resolution);
    cancellation.addEventListener("abort", () =>
      this.#queue.settle(pending.id, cancellation.reason as Resolution),
    );
    if (pending.isLoading)
      this.#lastDeferredArrival = Promise.all([
        this.#lastDeferredArrival,
        this.#pipeline.loadDisk(pending),
      ]).then(() => {
        if (this.#queue.get(pending.id)) this.#auditLog.recordArrival(pending);
      });
    else this.#auditLog.recordArrival(pending);
    return new Promise((resolve) =>
      this.#queue.add(pending, (resolution) => resolve(this.#completeAnswer(pending, resolution))),
    );
  }
}

function toOutcome({ ending, by, reason, userInput }: Resolution): Outcome {
  const decision =
    ending === "allowed" ? "allow" : ending === "denied" || ending === "timed-out" ? "deny" : "pass";
  return { decision, by: by === "caller" ? "app" : by, reason, ...userInput };
}

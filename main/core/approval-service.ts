import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { PolicyResult } from "../../app/policy/evaluate-policy.ts";
import type { CallReport } from "../../app/protocol/hook-event.ts";
import { MAX_PENDING_BYTES, MAX_PENDING_REQUESTS } from "../../app/protocol/limits.ts";
import type { ApprovalRequest, Outcome } from "../../app/protocol/request.ts";
import type { AuditLog } from "./audit-log.ts";
import { CallLog, getSessionKey, hadArrivedBy, type SettledCall } from "./call-log.ts";
import type { ContextService } from "./context-service.ts";
import { raceTimeout } from "./delay.ts";
import { type DryRunService, SCREENING_TIMEOUT_MS } from "./dry-run-service.ts";
import type { PolicyService } from "./policy-service.ts";
import type { PendingRequest, Queue, Resolution } from "./queue.ts";
import { RequestError } from "./request-error.ts";
import { measureRequestBytes } from "./request-size.ts";
import { describeDenial } from "./rule-wording.ts";
import type { RequestViewBuilder } from "./view-builder.ts";

interface Dependencies {
  queue: Queue;
  buildView: RequestViewBuilder;
  context: ContextService;
  policy: PolicyService;
  dryRuns: DryRunService;
  auditLog: AuditLog;
}

const ALLOWED_BY_RULE: Resolution = { ending: "allowed", by: "rule" };
const TIMED_OUT: Resolution = { ending: "timed-out", by: "timeout", reason: "Nobody answered in time." };
const WITHDRAWN: Resolution = { ending: "withdrawn", by: "caller" };
const PAUSED: Resolution = { ending: "handed-back", by: "app", reason: "Plainsight is paused." };
const UNFLAGGED: Resolution = { ending: "handed-back", by: "app", reason: "Nothing in it was flagged." };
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

/** Resolves each request exactly once: builds its view, evaluates the policy, and otherwise queues it. */
export class ApprovalService extends EventEmitter<{
  arrived: [ApprovalRequest];
  resolved: [PendingRequest, Resolution];
  lateDenial: [SettledCall];
}> {
  readonly #queue: Queue;
  readonly #buildView: RequestViewBuilder;
  readonly #context: ContextService;
  readonly #policy: PolicyService;
  readonly #dryRuns: DryRunService;
  readonly #auditLog: AuditLog;
  /** Requests that are queued or whose view is being built. Aborting with a `Resolution` resolves one. */
  readonly #activeRequests = new Map<ApprovalRequest, AbortController>();
  readonly #arrivalTimes = new WeakMap<ApprovalRequest, number>();
  readonly #callLog = new CallLog();
  /** Disk reads finish in any order, so deferred history rows are chained to keep the order of the queue. */
  #lastDeferredArrival?: Promise<void>;
  #activeBytes = 0;
  #isPaused = false;
  #isClosed = false;

  constructor({ queue, buildView, context, policy, dryRuns, auditLog }: Dependencies) {
    super();
    this.#queue = queue;
    this.#buildView = buildView;
    this.#context = context;
    this.#policy = policy;
    this.#dryRuns = dryRuns;
    this.#auditLog = auditLog;
  }

  /** `disconnectSignal` is aborted when the caller disconnects. */
  async submitRequest(
    request: ApprovalRequest,
    disconnectSignal: AbortSignal,
  ): Promise<Outcome & { id: string }> {
    const id = randomUUID();
    const arrivedAt = Date.now();
    const bytes = measureRequestBytes(request);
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
      const view = await this.#buildView(request, { bytes });
      const deadline = request.timeoutMs && arrivedAt + request.timeoutMs;
      const pending = { id, request, bytes, textView: view, view, revision: 0, arrivedAt, deadline };
      if (this.#dryRuns.takeUnscreenedCall(request)) this.#context.markScreeningIncomplete(pending);
      const resolution = await this.#resolveRequest(pending, cancellation.signal);
      this.#logCall(pending, resolution);
      this.emit("resolved", pending, resolution);
      if (resolution.ending === "allowed" || resolution === UNFLAGGED)
        this.#context.sessionPaths.addPaths(request, pending.view.createdPaths);
      return { id, ...toOutcome(resolution) };
    } finally {
      clearTimeout(timeoutTimer);
      disconnectSignal.removeEventListener("abort", withdraw);
      this.#activeRequests.delete(request);
      this.#activeBytes -= bytes;
    }
  }

  /** With `ask`, the agent must escalate `request` to its own prompt. Nothing is queued, and only a `deny` is recorded. */
  async screenCall(
    request: ApprovalRequest,
    { ignoresFindings = false, canDeny = false } = {},
  ): Promise<{ decision: "pass" | "ask" } | { decision: "deny"; reason: string }> {
    if (this.#isClosed || this.#isPaused) return { decision: "pass" };
    const screening = await this.#dryRuns.screenCall(request, ignoresFindings);
    if (screening?.result.decision === "deny" && canDeny)
      return {
        decision: "deny",
        reason: this.#applyRuleDecision(screening.screened, screening.result)!.reason!,
      };
    // A call that could not be checked must not run unasked.
    return { decision: screening?.result.decision === "pass" ? "pass" : "ask" };
  }

  /** For `ReviewSession` only. Returns false if the request is no longer pending. */
  applyAnswer(id: string, resolution: Resolution): boolean {
    this.expireOverdue();
    return this.#queue.settle(id, resolution);
  }

  /** For `ReviewSession` only. Settles each of the queued `requests` for which the policy now gives `decision`. */
  async applyRules(requests: PendingRequest[], decision: "allow" | "deny"): Promise<void> {
    for (const pending of requests) {
      await Promise.all([this.#context.refreshContext(pending), this.#policy.matchRules(pending)]);
      this.expireOverdue();
      const result = this.#policy.evaluateRequest(pending);
      if (!this.#queue.get(pending.id) || result.decision !== decision) continue;
      const resolution = this.#applyRuleDecision(pending, result);
      if (resolution) this.#queue.settle(pending.id, resolution);
    }
  }

  /**
   * Settles the oldest waiting request of `report.call`, or without a `call`, all of the session's.
   * Emits `lateDenial` if the report is of a denied call that ran.
   */
  applyReport({ agent, session, call, executed, rejectsSiblings }: CallReport, remote: boolean): void {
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
  }

  #logCall(pending: PendingRequest, { ending, by }: Resolution): void {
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
  #applyRuleDecision(pending: PendingRequest, result: PolicyResult): Resolution | undefined {
    if (result.decision === "deny") {
      const denial: Resolution = {
        ending: "denied",
        by: "rule",
        reason: describeDenial(result.matchedRules[0]!),
      };
      this.#auditLog.recordRuleResolution(pending, denial, result);
      return denial;
    }
    if (result.decision !== "allow") return undefined;
    const isRecorded = this.#auditLog.recordRuleResolution(pending, ALLOWED_BY_RULE, result);
    return isRecorded ? ALLOWED_BY_RULE : undefined;
  }

  #recordResolution(pending: PendingRequest, resolution: Resolution): Resolution {
    this.#auditLog.recordResolution(pending, resolution);
    return resolution;
  }

  async #resolveRequest(pending: PendingRequest, cancellation: AbortSignal): Promise<Resolution> {
    const isActive = !this.#isPaused && !this.#isClosed && !cancellation.aborted;
    pending.isLoading = isActive && this.#context.dependsOnDisk(pending);
    const loaded = pending.isLoading ? this.#context.updateContext(pending) : undefined;
    const matched = isActive ? this.#policy.matchRules(pending) : undefined;
    if (pending.request.hook?.onlyIfFlagged) {
      const isComplete = await raceTimeout(Promise.all([matched, loaded]), SCREENING_TIMEOUT_MS);
      if (!isComplete) this.#context.markScreeningIncomplete(pending);
    } else {
      await matched;
      // A request that no rule could decide is queued at once. The disk could change any other decision.
      const { restrictions = [], exactRules = [], coverage } = pending.match ?? {};
      if (coverage || restrictions.length + exactRules.length > 0) await loaded;
    }
    const result = this.#policy.evaluateRequest(pending, { isPaused: this.#isPaused });

    if (cancellation.aborted) return this.#recordResolution(pending, cancellation.reason as Resolution);
    if (this.#isClosed) return this.#recordResolution(pending, QUIT);
    if (result.decision === "pass")
      return this.#recordResolution(pending, result.reason === "paused" ? PAUSED : UNFLAGGED);
    const isDecidable = result.decision === "deny" || !pending.isLoading;
    const ruleResolution = isDecidable ? this.#applyRuleDecision(pending, result) : undefined;
    return ruleResolution ?? this.#waitForAnswer(pending, cancellation, loaded);
  }

  #waitForAnswer(
    pending: PendingRequest,
    cancellation: AbortSignal,
    loaded?: Promise<unknown>,
  ): Promise<Resolution> {
    return new Promise((resolve) => {
      cancellation.addEventListener("abort", () =>
        this.#queue.settle(pending.id, cancellation.reason as Resolution),
      );
      // The file that a request writes can show that its text is a secret, so it is stored after the disk is read.
      if (loaded)
        this.#lastDeferredArrival = Promise.all([this.#lastDeferredArrival, loaded]).then(() => {
          if (this.#queue.get(pending.id)) this.#auditLog.recordArrival(pending);
        });
      else this.#auditLog.recordArrival(pending);
      this.#queue.add(pending, (resolution) => {
        if (resolution.by !== "rule") this.#auditLog.recordResolution(pending, resolution);
        resolve(resolution);
      });
    });
  }
}

function toOutcome({ ending, by, reason, userInput }: Resolution): Outcome {
  const decision =
    ending === "allowed" ? "allow" : ending === "denied" || ending === "timed-out" ? "deny" : "pass";
  return { decision, by: by === "caller" ? "app" : by, reason, ...userInput };
}

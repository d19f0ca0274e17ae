import type { PathContext } from "../../app/analysis/paths/path-normalization.ts";
import { hasLocalDirectory } from "../../app/assessment/request-workspace.ts";
import { formatDisplayText } from "../../app/display/display-text.ts";
import type { PolicyJobResult } from "../../app/policy/policy-job.ts";
import { addTaskReviews } from "../../app/policy/rule-context.ts";
import { isDialog } from "../../app/protocol/answers.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import type { RequestView } from "../../app/view/request-view.ts";
import { raceTimeout } from "../support/delay.ts";
import type { AgentFiles } from "./agent-files.ts";
import type { JobRunner } from "./job-runner.ts";
import { type AssessJob, type AssessResult, executeAssessJob, type Matching } from "./jobs.ts";
import { redactError, type ScopedLogger } from "../support/logger.ts";
import type { PolicyService } from "./policy-service.ts";
import {
  type AssessedRequest,
  type PendingRequest,
  type Queue,
  type ReceivedRequest,
  receiveRequest,
} from "./queue.ts";
import { RequestError } from "./request-error.ts";
import { UnscreenedCalls } from "./unscreened-calls.ts";

/**
 * `ask`: the request may be queued for a person. `screen`: its caller can only be told to ask, so no allow rule is
 * matched. `trial`: the user wants to know what the rules would decide.
 */
export type PipelineMode = "ask" | "screen" | "trial";

interface Dependencies {
  queue: Queue;
  policy: PolicyService;
  runJob: JobRunner;
  agentFiles: AgentFiles;
  pathContext: PathContext;
  logger: ScopedLogger;
}

type JobPlan = Pick<AssessJob, "disk" | "card" | "matching" | "skipsStaging"> & {
  reveal?: boolean;
  isUnchecked?: boolean;
  isUrgent?: boolean;
};

/** An agent runs a screened call if its hook has not answered after 2 seconds. */
export const SCREENING_TIMEOUT_MS = 1500;
/** A read from a stalled file system never returns, so its thread is ended after this time. */
const JOB_TIMEOUT_MS = 5000;
const TIMEOUT_MS_PER_MIB = 5000;
/** Up to this size, worst-case analysis takes less time than starting a worker. */
const MAX_INLINE_BYTES = 4 * 1024;

/** Assesses each request and matches the rules. Nothing else changes an `AssessedRequest`. */
export class RequestPipeline {
  readonly #dependencies: Dependencies;
  readonly #unscreenedCalls = new UnscreenedCalls();
  readonly #lastRefreshes = new WeakMap<AssessedRequest, Promise<void>>();

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** Runs one job. In the mode `ask`, it leaves the disk for `loadDisk` if only a person can decide the request. */
  async assessRequest(received: ReceivedRequest, mode: PipelineMode): Promise<AssessedRequest> {
    const { request } = received;
    const matching = this.#prepareMatching(request, { allows: mode !== "screen" });
    if (mode !== "ask")
      return this.#createRequest(received, {
        disk: "read",
        card: "skip",
        matching,
        skipsStaging: mode === "screen",
      });
    const isScreened = request.hook?.onlyIfFlagged;
    const assessment = this.#createRequest(
      { ...received, isScreeningIncomplete: this.#unscreenedCalls.takeCall(request) },
      { disk: isScreened ? "read" : matching ? "if-decisive" : "skip", card: "if-asking", matching },
    );
    const assessed = await (isScreened ? raceTimeout(assessment, SCREENING_TIMEOUT_MS) : assessment);
    if (assessed) return assessed;
    const unscreened = await this.#createRequest(
      { ...received, isScreeningIncomplete: true },
      { disk: "skip", card: "if-asking" },
    );
    assessment.then(({ match }) => this.#updateRequest(unscreened, { match }), this.#logFailure);
    return unscreened;
  }

  /** Returns undefined if `request` cannot be assessed, as when it is over the size limit. */
  async screenRequest(request: ApprovalRequest): Promise<AssessedRequest | undefined> {
    const timeoutTimer = setTimeout(() => this.#unscreenedCalls.addCall(request), SCREENING_TIMEOUT_MS);
    try {
      return await this.assessRequest(receiveRequest(request), "screen");
    } catch (error) {
      // The agent would run the call after an error response, so even a bug must not propagate.
      return error instanceof RequestError ? undefined : this.#logFailure(error);
    } finally {
      clearTimeout(timeoutTimer);
    }
  }

  /** For a request that has already ended, and is only to be stored. */
  assessText(received: ReceivedRequest): Promise<AssessedRequest> {
    return this.#createRequest(received, { disk: "skip", card: "skip" });
  }

  /** Returns `assessed` itself, with a card. */
  async addCard(assessed: AssessedRequest): Promise<PendingRequest> {
    if (!hasCard(assessed)) {
      const { facts, view } = await this.#runCheckedJob(assessed, {
        ...repeatDiskPlan(assessed),
        isUrgent: true,
      });
      this.#updateRequest(assessed, { facts, view });
    }
    // With no rule to match, the project was not located, but an allow counts towards a suggestion for its directory.
    // It follows the read of the disk, which would otherwise have to start a second thread.
    if (!assessed.match.project && assessed.request.subject.kind === "shell")
      void Promise.resolve(assessed.isLoading && this.loadDisk(assessed)).then(() =>
        this.matchRules(assessed),
      );
    return assessed as PendingRequest;
  }

  /** Reads the disk for a request that `isLoading`, or joins the read that is in progress. Never rejects. */
  loadDisk(assessed: AssessedRequest): Promise<void> {
    return this.#lastRefreshes.get(assessed) ?? this.refreshRequest(assessed);
  }

  /** Assesses `assessed` again in full if it depends on the disk, and replaces its view if that differs. Never rejects. */
  async refreshRequest(assessed: AssessedRequest): Promise<void> {
    if (!dependsOnDisk(assessed)) return;
    // Refreshes are serialized, so that an older result never replaces a newer one.
    const refresh = Promise.resolve(this.#lastRefreshes.get(assessed)).then(() => this.#readDisk(assessed));
    this.#lastRefreshes.set(assessed, refresh);
    return refresh;
  }

  /** Has every front end open `pending` again, because something that its card said no longer holds. */
  renewCard(pending: PendingRequest): void {
    const { queue } = this.#dependencies;
    this.#updateRequest(pending, { revision: pending.revision + 1 });
    if (queue.get(pending.id)) queue.emit("updated", pending);
  }

  /** Calls `refreshRequest` unless every read that `pending` rests on is still current. Never rejects. */
  async checkReads(pending: PendingRequest): Promise<void> {
    const { reads } = pending.facts;
    const options = { bytes: 0, signal: createTimeoutSignal(0) };
    const isCurrent =
      reads?.isVerifiable &&
      (await this.#dependencies.runJob({ type: "check-reads", reads }, options).catch(this.#logFailure));
    if (!isCurrent) await this.refreshRequest(pending);
  }

  /** Returns the view of `pending` with its masked values shown, or undefined if the disk has changed. */
  async renderRevealedView(pending: PendingRequest): Promise<RequestView | undefined> {
    const { contextDigest } = pending.view;
    const { view } = await this.#runCheckedJob(pending, { ...repeatDiskPlan(pending), reveal: true });
    return "card" in view && view.contextDigest === contextDigest ? view : undefined;
  }

  /** Locates the project and matches the rules again, as after one was saved. Never rejects. */
  async matchRules(assessed: AssessedRequest): Promise<void> {
    const { policy, runJob } = this.#dependencies;
    const { request, bytes } = assessed;
    const textFacts = addTaskReviews(assessed);
    const matching = this.#prepareMatching(request, { isRequired: true });
    const options = { bytes, signal: createTimeoutSignal(bytes) };
    const match =
      matching &&
      (await runJob({ type: "match", request, textFacts, matching }, options).catch(this.#logFailure));
    this.#updateRequest(assessed, { match: policy.completeMatch(request, match) });
  }

  /** Locates the project of a request, and builds the rules that could be saved for it. */
  async proposeRules(assessed: AssessedRequest): Promise<PolicyJobResult> {
    if (assessed.isLoading) await this.loadDisk(assessed);
    const { request, bytes } = assessed;
    const textFacts = addTaskReviews(assessed);
    const { policy, runJob } = this.#dependencies;
    const matching = policy.prepareMatching({ isRequired: true });
    if (!matching) throw new Error("The rules could not be read.");
    return runJob(
      { type: "propose", request, textFacts, matching },
      { bytes, isUrgent: true, signal: createTimeoutSignal(bytes) },
    );
  }

  #prepareMatching(
    { subject, remote }: ApprovalRequest,
    options: { allows?: boolean; isRequired?: boolean },
  ): Matching | undefined {
    return remote || isDialog(subject) ? undefined : this.#dependencies.policy.prepareMatching(options);
  }

  async #createRequest(received: ReceivedRequest, plan: JobPlan): Promise<AssessedRequest> {
    const { request } = received;
    const { facts, textFacts, match, view } = await this.#runCheckedJob(received, {
      ...plan,
      isUrgent: true,
    });
    return {
      ...received,
      facts,
      textFacts,
      view,
      match: this.#dependencies.policy.completeMatch(request, match),
      isLoading: dependsOnDisk({ facts }) && !facts.reads && !facts.isUnchecked,
      revision: 0,
      hasChanged: false,
    };
  }

  async #readDisk(assessed: AssessedRequest): Promise<void> {
    const { queue } = this.#dependencies;
    const plan: JobPlan = { disk: "read", card: hasCard(assessed) ? "render" : "skip" };
    const result = await this.#runCheckedJob(assessed, plan, assessed.facts.isUnchecked).catch(
      this.#logFailure,
    );
    const { isLoading, revision } = assessed;
    if (result && !isLoading && getViewIdentity(result) === getViewIdentity(assessed))
      return this.#updateRequest(assessed, { facts: result.facts });
    // Without a result the request stays loading, and so cannot be allowed.
    const { facts, view } = result ?? assessed;
    this.#updateRequest(assessed, {
      facts,
      view,
      isLoading: !result,
      hasChanged: !isLoading,
      revision: revision + 1,
    });
    const pending = queue.get(assessed.id);
    if (pending) queue.emit("updated", pending);
  }

  /** If a job that reads the disk fails, the request's text is assessed alone, as unchecked. */
  async #runCheckedJob(
    received: ReceivedRequest,
    plan: JobPlan,
    isFailureLogged = false,
  ): Promise<AssessResult> {
    try {
      return await this.#runAssessJob(received, plan);
    } catch (error) {
      if (plan.disk === "skip" && !plan.matching) throw error;
      if (!isFailureLogged) this.#logFailure(error);
      return this.#runAssessJob(received, { ...plan, disk: "skip", matching: undefined, isUnchecked: true });
    }
  }

  async #runAssessJob(
    { request, bytes, isScreeningIncomplete }: ReceivedRequest,
    plan: JobPlan,
  ): Promise<AssessResult> {
    const { runJob, agentFiles, pathContext, logger } = this.#dependencies;
    const { card, matching, skipsStaging, reveal, isUnchecked, isUrgent } = plan;
    const disk = hasLocalDirectory(request) && !isDialog(request.subject) ? plan.disk : "skip";
    const fileUpdates = disk === "skip" ? undefined : agentFiles.waitForPredictedFiles();
    if (fileUpdates) await fileUpdates;
    const job: AssessJob = {
      type: "assess",
      request,
      options: { pathContext, reveal, isUnchecked, isScreeningIncomplete },
      sessionFiles: disk === "skip" ? [] : agentFiles.listSessionFiles(request),
      disk,
      card,
      matching,
      skipsStaging,
    };
    const readsDisk = disk !== "skip" || matching !== undefined;
    const result =
      readsDisk || bytes > MAX_INLINE_BYTES
        ? await runJob(job, { bytes, isUrgent, signal: readsDisk ? createTimeoutSignal(bytes) : undefined })
        : executeAssessJob(job);
    for (const error of result.errors) logger.error(formatDisplayText`Analyzer failed: ${error}`);
    return result;
  }

  #updateRequest(assessed: AssessedRequest, fields: Partial<AssessedRequest>): void {
    Object.assign(assessed, fields);
  }

  readonly #logFailure = (error: unknown): undefined => {
    this.#dependencies.logger.error(formatDisplayText`Assessing a request failed: ${redactError(error)}`);
  };
}

export function dependsOnDisk({ facts }: Pick<AssessedRequest, "facts">): boolean {
  return facts.diskDependency !== "none";
}

function hasCard(assessed: AssessedRequest): assessed is PendingRequest {
  return "card" in assessed.view;
}

/** Returns the plan that renders a card from as much of the disk as `facts` include. */
function repeatDiskPlan({ facts }: AssessedRequest): JobPlan {
  return { disk: facts.reads ? "read" : "skip", card: "render", isUnchecked: facts.isUnchecked };
}

function getViewIdentity({ facts, view }: Pick<AssessResult, "facts" | "view">): string | undefined {
  return facts.isUnchecked ? "unchecked" : "card" in view ? view.contextDigest : undefined;
}

function createTimeoutSignal(bytes: number): AbortSignal {
  return AbortSignal.timeout(JOB_TIMEOUT_MS + Math.round((bytes / 2 ** 20) * TIMEOUT_MS_PER_MIB));
}

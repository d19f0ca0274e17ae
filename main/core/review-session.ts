import { areAnswersValid, isDialog } from "../../app/protocol/answers.ts";
import type { ActionInputs } from "../../app/protocol/bridge-inputs.ts";
import type { ActionResults } from "../../app/protocol/bridge.ts";
import { ALLOW_DELAY_MS } from "../../app/protocol/limits.ts";
import type { Subject } from "../../app/protocol/request.ts";
import { getAllowRequirements } from "../../app/view/allow-requirements.ts";
import type { RequestView } from "../../app/view/request-view.ts";
import { unpackBlock } from "../../app/view/row-buffer.ts";
import type { ApprovalService } from "./approval-service.ts";
import { waitForDelay } from "../support/delay.ts";
import { describeCopy } from "./copy-notices.ts";
import type { PolicyService } from "./policy-service.ts";
import type { PendingRequest, ReadonlyQueue, Resolution } from "./queue.ts";
import type { ReleaseGate } from "./release-gate.ts";
import { dependsOnDisk, type RequestPipeline } from "./request-pipeline.ts";
import type { RuleEditor, RuleProposal } from "./rule-editor.ts";
import { draftRestriction, explainAsk } from "./rule-wording.ts";
import type { SnapshotService } from "./snapshot-service.ts";

/** A user interface through which a person answers requests. */
export interface FrontEnd {
  /** Stored in the history row of each request that is answered here. */
  id: string;
  /** How many requests it displays at once. Opening one more closes the oldest. */
  maxDisplayedRequests: number;
  /** Whether the person can currently see the displayed requests. */
  isVisible: () => boolean;
  /** Whether part of a displayed request is out of view, as in a window that is partly off the screen. */
  isObstructed?: () => boolean;
  /** The minimum interval at which a displayed request is compared with the disk. */
  recheckIntervalMs?: number;
}

interface DisplayedRequest {
  pending: PendingRequest;
  /** Undefined while the view is being built. */
  view?: RequestView;
  displayedAt: number;
  isLastBlockRead: boolean;
  /** The rules that the front end was last offered. Only these can be saved. */
  proposal?: RuleProposal;
  /** Its card says that a copy will be saved. */
  promisesCopy?: boolean;
}

interface Dependencies {
  queue: ReadonlyQueue;
  approvals: ApprovalService;
  policy: PolicyService;
  ruleEditor: RuleEditor;
  pipeline: RequestPipeline;
  gate: ReleaseGate;
  snapshots: SnapshotService;
}

const DEFAULT_RECHECK_INTERVAL_MS = 1000;
/** The interval is at least this many times as long as one comparison takes. */
const RECHECK_IDLE_FACTOR = 10;

/** The only path for a person's answer. It allows only a request that its own front end has displayed. */
export class ReviewSession {
  readonly #frontEnd: FrontEnd;
  readonly #dependencies: Dependencies;
  readonly #displayed = new Map<string, DisplayedRequest>();
  /** The pending requests that an allow rule matched when this session last saved one. */
  #matchingIds: string[] = [];
  readonly #discardView = ({ id }: PendingRequest): void => void this.#displayed.delete(id);

  constructor(frontEnd: FrontEnd, dependencies: Dependencies) {
    this.#frontEnd = frontEnd;
    this.#dependencies = dependencies;
    dependencies.queue.on("removed", this.#discardView);
    // The front end must open the new view before it can allow.
    dependencies.queue.on("updated", this.#discardView);
  }

  /** Removes the queue listeners. Call it when the front end is destroyed. */
  close(): void {
    this.clearDisplayedRequests();
    this.#dependencies.queue.off("removed", this.#discardView).off("updated", this.#discardView);
  }

  /** Returns undefined if the request is resolved, closed or updated before its view is built. */
  async openRequest({ id, reveal }: ActionInputs["open"]): Promise<ActionResults["open"]> {
    const { queue, pipeline, policy, ruleEditor, snapshots } = this.#dependencies;
    this.#displayed.delete(id);
    if (this.#displayed.size >= this.#frontEnd.maxDisplayedRequests) {
      const [oldestId] = this.#displayed.keys();
      this.#displayed.delete(oldestId!);
    }
    const pending = queue.get(id);
    if (!pending) return undefined;
    const displayed: DisplayedRequest = { pending, displayedAt: Infinity, isLastBlockRead: false };
    this.#displayed.set(id, displayed);
    const view = reveal ? await pipeline.renderRevealedView(pending) : pending.view;
    if (!view) await pipeline.refreshRequest(pending);
    const copyNotice = await describeCopy(pending, snapshots);
    if (this.#displayed.get(id) !== displayed) return undefined;
    displayed.promisesCopy = copyNotice?.isPromised;
    displayed.view = view ?? pending.view;
    displayed.displayedAt = performance.now();
    displayed.isLastBlockRead = displayed.view.laterBlocks.length === 0;
    const { revision, isLoading, hasChanged } = pending;
    if (!isLoading && dependsOnDisk(pending)) void this.#watchDisk(displayed);
    return {
      card: displayed.view.card,
      canSaveRule: ruleEditor.canSaveRule(pending),
      restrictionDraft:
        ruleEditor.isWritable && !isDialog(pending.request.subject) ? draftRestriction(pending) : undefined,
      ruleHint: explainAsk(pending, policy.evaluateRequest(pending)),
      copyNotice,
      revision,
      isLoading,
      hasChanged,
    };
  }

  readBlock({ id, index }: ActionInputs["readBlock"]): ActionResults["readBlock"] {
    const displayed = this.#displayed.get(id);
    const blocks = displayed?.view?.laterBlocks ?? [];
    const block = blocks[index - 1];
    if (!displayed || !block) return undefined;
    if (index === blocks.length) displayed.isLastBlockRead = true;
    return unpackBlock(block);
  }

  readFoldedBlock({ id, index }: ActionInputs["readFoldedBlock"]): ActionResults["readFoldedBlock"] {
    const block = this.#displayed.get(id)?.view?.foldedBlocks[index];
    return block && unpackBlock(block);
  }

  async getRuleOffer({ id }: ActionInputs["getRuleOffer"]): Promise<ActionResults["getRuleOffer"]> {
    const displayed = this.#displayed.get(id);
    if (!displayed) return undefined;
    displayed.proposal = await this.#dependencies.ruleEditor.buildProposal(displayed.pending);
    return displayed.proposal?.offer;
  }

  /** Saves a deny or always-ask rule, and denies the pending requests that a deny rule now matches. */
  async saveRestriction({ requestId, ...restriction }: ActionInputs["saveRestriction"]): Promise<void> {
    const { queue, approvals, ruleEditor } = this.#dependencies;
    const pending = requestId === undefined ? undefined : queue.get(requestId);
    if (requestId !== undefined && (!pending || pending.request.remote))
      throw new Error("The request’s project is not known.");
    await ruleEditor.saveRestriction(restriction, pending);
    if (restriction.effect === "deny") void approvals.applyRules(queue.listRequests(), "deny");
  }

  /** Call when the front end gains focus or comes into full view: input in progress was not meant for it. */
  restartAllowDelay(): void {
    for (const displayed of this.#displayed.values()) displayed.displayedAt = performance.now();
  }

  clearDisplayedRequests(): void {
    this.#displayed.clear();
  }

  /**
   * Assesses the request in full once more, and saves what it destroys. If the card would differ, or the copy that it
   * promised cannot be made, the request is updated instead of allowed.
   */
  async allowRequest({ id, acknowledged, rule }: ActionInputs["allow"]): Promise<ActionResults["allow"]> {
    const { queue, approvals, ruleEditor, pipeline, gate, snapshots } = this.#dependencies;
    const rejection = { allowed: false, matching: 0 };
    const displayed = this.#displayed.get(id);
    if (!displayed || isDialog(displayed.pending.request.subject)) return rejection;
    if (!this.#meetsAllowRequirements(displayed, acknowledged)) return rejection;
    await pipeline.refreshRequest(displayed.pending);
    approvals.expireOverdue();
    if (this.#displayed.get(id) !== displayed || !this.#isInFullView()) return rejection;
    const { pending, proposal, promisesCopy } = displayed;
    const { revision } = pending;
    await gate.saveCall(pending, "card");
    // The copy has failed, or the settings have changed since the card was opened.
    if (promisesCopy && snapshots.findProblem(pending)) pipeline.renewCard(pending);
    if (pending.revision !== revision || !queue.get(id)) return rejection;
    if (rule && !(proposal && ruleEditor.saveRule(pending, proposal, rule))) return rejection;
    const allowed = this.#submitAnswer(id, "allowed");
    if (!rule) return { allowed, matching: 0 };
    this.#matchingIds = await this.#listMatchingIds();
    return { allowed, matching: this.#matchingIds.length };
  }

  /** Returns false unless the allow requirements are met and `answers` has a valid answer for every question. */
  answerQuestions({ id, acknowledged, answers }: ActionInputs["answerQuestions"]): boolean {
    const subject = this.#getAllowableSubject(id, acknowledged);
    if (subject?.kind !== "question" || !areAnswersValid(subject.questions, answers)) return false;
    return this.#submitAnswer(id, "allowed", { userInput: { answers } });
  }

  /** Returns false unless the request is a plan and the allow requirements are met. */
  approvePlan({ id, acknowledged, acceptsEdits }: ActionInputs["approvePlan"]): boolean {
    if (this.#getAllowableSubject(id, acknowledged)?.kind !== "plan") return false;
    const reason = acceptsEdits ? "The agent may edit files without asking." : undefined;
    return this.#submitAnswer(id, "allowed", { reason, userInput: { acceptsEdits } });
  }

  /** Returns false if the request is no longer pending. `stopsTurn` is ignored unless the hook has `canStop`. */
  denyRequest({ id, reason, stopsTurn }: ActionInputs["deny"]): boolean {
    const canStop = this.#dependencies.queue.get(id)?.request.hook?.canStop;
    return this.#submitAnswer(id, "denied", {
      reason: reason.trim() || undefined,
      userInput: stopsTurn && canStop ? { stopsTurn } : undefined,
    });
  }

  /** Returns false if the request is no longer pending, or if its agent cannot ask about it. */
  handBackRequest({ id }: ActionInputs["handBack"]): boolean {
    if (this.#dependencies.queue.get(id)?.request.hook?.passBehavior === "denies") return false;
    return this.#submitAnswer(id, "handed-back");
  }

  async allowMatchingRequests(): Promise<void> {
    if (!this.#isInFullView()) return;
    const { queue, approvals } = this.#dependencies;
    const requests = this.#matchingIds.flatMap((id) => queue.get(id) ?? []);
    this.#matchingIds = [];
    await approvals.applyRules(requests, "allow");
  }

  async #listMatchingIds(): Promise<string[]> {
    const { queue, pipeline, policy } = this.#dependencies;
    const ids: string[] = [];
    for (const pending of queue.listRequests()) {
      await pipeline.matchRules(pending);
      if (policy.evaluateRequest(pending).reason === "allow-rule") ids.push(pending.id);
    }
    return ids;
  }

  /** Compares `displayed` with the disk repeatedly, until it is closed, updated or resolved. */
  async #watchDisk(displayed: DisplayedRequest): Promise<void> {
    const { pending } = displayed;
    const { recheckIntervalMs = DEFAULT_RECHECK_INTERVAL_MS } = this.#frontEnd;
    for (let durationMs = 0; ;) {
      await waitForDelay(Math.max(recheckIntervalMs, durationMs * RECHECK_IDLE_FACTOR));
      if (this.#displayed.get(pending.id) !== displayed) return;
      const startedAt = performance.now();
      if (this.#frontEnd.isVisible()) await this.#dependencies.pipeline.checkReads(pending);
      durationMs = performance.now() - startedAt;
    }
  }

  #submitAnswer(
    id: string,
    ending: Resolution["ending"],
    details?: Pick<Resolution, "reason" | "userInput">,
  ): boolean {
    return this.#dependencies.approvals.applyAnswer(id, {
      ending,
      by: "user",
      frontEnd: this.#frontEnd.id,
      ...details,
    });
  }

  /** Returns the subject of the request `id` if this session displays it and its allow requirements are met. */
  #getAllowableSubject(id: string, isAcknowledged: boolean): Subject | undefined {
    const displayed = this.#displayed.get(id);
    const isAllowable = displayed && this.#meetsAllowRequirements(displayed, isAcknowledged);
    return isAllowable ? displayed.pending.request.subject : undefined;
  }

  #isInFullView(): boolean {
    return this.#frontEnd.isVisible() && !this.#frontEnd.isObstructed?.();
  }

  #meetsAllowRequirements(
    { pending, view, displayedAt, isLastBlockRead }: DisplayedRequest,
    isAcknowledged: boolean,
  ): boolean {
    if (!view || pending.isLoading) return false;
    const { needsAcknowledgement, needsReveal } = getAllowRequirements(view);
    return (
      this.#isInFullView() &&
      performance.now() - displayedAt >= ALLOW_DELAY_MS &&
      isLastBlockRead &&
      (!needsAcknowledgement || isAcknowledged) &&
      !needsReveal
    );
  }
}

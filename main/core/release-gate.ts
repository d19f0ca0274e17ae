import type { PolicyOptions, PolicyResult } from "../../app/policy/evaluate-policy.ts";
import type { SnapshotSummary } from "../snapshots/model.ts";
import type { AgentFiles } from "./agent-files.ts";
import type { CallTracker } from "./call-tracker.ts";
import type { PolicyService } from "./policy-service.ts";
import type { AssessedRequest } from "./queue.ts";
import type { CopyPurpose, SnapshotService } from "./snapshot-service.ts";

interface Dependencies {
  policy: PolicyService;
  snapshots: SnapshotService;
  calls: CallTracker;
  agentFiles: AgentFiles;
}

export interface ReleaseOptions extends PolicyOptions {
  /** When the call may start without an answer, in epoch milliseconds. A later copy could hold what it has written. */
  deadline?: number;
}

const UNSAVED_LOSS: PolicyResult = { decision: "ask", matchedRules: [], reason: "unsaved-loss" };

/** Joins the policy with the snapshots: no call is released before what it destroys is saved. */
export class ReleaseGate {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** Evaluates the policy. If the result releases the call, everything that can be saved for it has been. */
  async decideRequest(assessed: AssessedRequest, options: ReleaseOptions = {}): Promise<PolicyResult> {
    const { policy, snapshots } = this.#dependencies;
    const result = policy.evaluateRequest(assessed, options);
    if (result.decision === "deny" || result.reason === "paused") return result;
    if (result.decision === "ask") return (await this.#tryStandIn(assessed, options)) ?? result;
    const save = this.saveCall(assessed, "unasked", options.deadline);
    if (!save) return result;
    const copy = await save;
    const isSaved = (path: string): boolean => copy?.statusKeys.has(path) === true;
    if (copy?.skipReason && !snapshots.listLostPaths(assessed, "unasked").every(isSaved)) return UNSAVED_LOSS;
    // A rule may have been saved or revoked in the meantime.
    return policy.reevaluateRequest(assessed, options);
  }

  /** Saves both layers. Returns undefined if there is nothing to wait for. The promise never rejects. */
  saveCall(
    assessed: AssessedRequest,
    purpose: CopyPurpose,
    deadline?: number,
  ): Promise<SnapshotSummary | undefined> | undefined {
    const { snapshots, calls } = this.#dependencies;
    const earlier = snapshots.getCopy(assessed);
    const copy = snapshots.saveTargets(assessed, purpose, deadline);
    void copy?.then(({ id, statusKeys }) => {
      if (id === undefined) return;
      // The call may have started since the earlier copy, after a Yes in the agent's own prompt.
      if (earlier?.id && [...earlier.statusKeys].some(([path, key]) => statusKeys.get(path) !== key))
        calls.recordEarlierCopy(assessed, earlier.id);
      calls.linkCopy(assessed, id);
    });
    const checkpoint = calls.waitForCheckpoint(assessed);
    return checkpoint ? checkpoint.then(() => copy) : copy;
  }

  /** Returns undefined unless a complete copy releases `assessed`, which would otherwise ask. */
  async #tryStandIn(assessed: AssessedRequest, options: ReleaseOptions): Promise<PolicyResult | undefined> {
    const { policy, snapshots, calls, agentFiles } = this.#dependencies;
    const plan = assessed.facts.copyPlan;
    if (!plan?.lostPaths.length || snapshots.findProblem(assessed)) return undefined;
    if (snapshots.listLostPaths(assessed, "stand-in").length < plan.lostPaths.length) return undefined;
    if (plan.canStandIn) await agentFiles.waitForAppearedFiles();
    const evaluate = (copy?: SnapshotSummary): PolicyResult | undefined => {
      const result = policy.reevaluateRequest(assessed, {
        ...options,
        hasCompleteCopy: !copy?.hasCredentialFile,
        ignoresFindings:
          options.ignoresFindings ||
          (plan.canStandIn && agentFiles.isAgentWork(plan.lostPaths, copy?.statusKeys)),
      });
      return result.decision === "allow" || result.decision === "pass" ? result : undefined;
    };
    const copy = evaluate() && (await this.saveCall(assessed, "stand-in", options.deadline));
    const result = copy?.id && !copy.skipReason ? evaluate(copy) : undefined;
    if (result) calls.markStandIn(assessed);
    return result;
  }
}

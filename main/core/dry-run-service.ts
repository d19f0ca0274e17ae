import { hash, randomUUID } from "node:crypto";
import { findAgentManifest } from "../../app/agents/manifests.ts";
import { toDisplayText } from "../../app/display/display-text.ts";
import type { PolicyResult } from "../../app/policy/evaluate-policy.ts";
import type { ActionInputs } from "../../app/protocol/bridge-inputs.ts";
import type { ActionResults } from "../../app/protocol/bridge.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import { getSessionKey } from "./call-log.ts";
import type { ContextService } from "./context-service.ts";
import { raceTimeout } from "./delay.ts";
import type { PolicyService } from "./policy-service.ts";
import type { PendingRequest } from "./queue.ts";
import { measureRequestBytes } from "./request-size.ts";
import { describeMatchedRules, explainAsk } from "./rule-wording.ts";
import type { RequestViewBuilder } from "./view-builder.ts";

interface Dependencies {
  buildView: RequestViewBuilder;
  context: ContextService;
  policy: PolicyService;
}

interface Screening {
  screened: PendingRequest;
  result: PolicyResult;
}

/** An agent runs a screened call if its hook has not answered after 2 seconds. */
export const SCREENING_TIMEOUT_MS = 1500;
const MAX_UNSCREENED_CALLS = 100;

/** Evaluates the policy for a request that is neither queued nor recorded. */
export class DryRunService {
  readonly #dependencies: Dependencies;
  /** The calls that were escalated because their screening timed out, until the agent asks about them. */
  #unscreenedCalls: string[] = [];

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** Returns undefined if `request` cannot be checked in time, or at all, as when it is over the size limit. */
  async screenCall(request: ApprovalRequest, ignoresFindings: boolean): Promise<Screening | undefined> {
    const evaluation = this.#evaluateCall(request, ignoresFindings).then(
      (screening) => ({ screening }),
      () => ({ screening: undefined }),
    );
    const settled = await raceTimeout(evaluation, SCREENING_TIMEOUT_MS);
    if (!settled)
      this.#unscreenedCalls = [...this.#unscreenedCalls, getCallKey(request)].slice(-MAX_UNSCREENED_CALLS);
    return settled?.screening;
  }

  /** Returns true, once, if the screening of `request` timed out. */
  takeUnscreenedCall(request: ApprovalRequest): boolean {
    const index = this.#unscreenedCalls.length > 0 ? this.#unscreenedCalls.indexOf(getCallKey(request)) : -1;
    if (index >= 0) this.#unscreenedCalls.splice(index, 1);
    return index >= 0;
  }

  /** Returns what the policy would decide for `command`. */
  async tryCommand({
    command,
    directory,
    agent,
  }: ActionInputs["tryCommand"]): Promise<ActionResults["tryCommand"]> {
    const trial = await this.#prepareRequest({
      subject: { kind: "shell", text: command },
      cwd: directory,
      agent,
      // A supported agent asks through its hook, which can decide the scopes that apply.
      hook: findAgentManifest(agent) && { passBehavior: "prompts", allowBehavior: "runs" },
    });
    const result = this.#dependencies.policy.evaluateRequest(trial);
    if (result.decision === "allow" || result.decision === "deny")
      return { decision: result.decision, explanation: describeMatchedRules(result) };
    return { decision: "ask", explanation: explainAsk(trial, result) ?? toDisplayText("No rule covers it.") };
  }

  async #evaluateCall(request: ApprovalRequest, ignoresFindings: boolean): Promise<Screening> {
    const { context, policy } = this.#dependencies;
    const screened = await this.#prepareRequest(request);
    const result = policy.evaluateRequest(screened, { isEscalationOnly: true, ignoresFindings });
    if (result.decision === "pass") context.sessionPaths.addPaths(request, screened.view.createdPaths);
    return { screened, result };
  }

  async #prepareRequest(request: ApprovalRequest): Promise<PendingRequest> {
    const { buildView, context, policy } = this.#dependencies;
    const bytes = measureRequestBytes(request);
    const view = await buildView(request, { bytes });
    const unqueued = {
      id: randomUUID(),
      request,
      bytes,
      textView: view,
      view,
      revision: 0,
      arrivedAt: Date.now(),
    };
    await Promise.all([context.refreshContext(unqueued), policy.matchRules(unqueued)]);
    return unqueued;
  }
}

/** A screened call has no `hook.call`, so it is identified by its content. */
function getCallKey({ agent, session, remote, subject }: ApprovalRequest): string {
  return hash("sha256", JSON.stringify([getSessionKey(agent, session, remote), subject]));
}

import { isFlagged } from "../../app/findings/codes.ts";
import type { PolicyResult } from "../../app/policy/evaluate-policy.ts";
import { findCheckedOutPath } from "../../app/policy/rule-limits.ts";
import { namesEveryPushTarget } from "../../app/policy/push-targets.ts";
import { findWorkLoss } from "../../app/policy/work-loss.ts";
import { buildRuleContext } from "../../app/policy/rule-context.ts";
import type { History } from "../store/history.ts";
import { recordRuleUse } from "../store/rules.ts";
import type { SettingsFile } from "../store/settings.ts";
import type { Store } from "../store/store.ts";
import { claimSuggestionKey } from "../store/suggestions.ts";
import type { PolicyService } from "./policy-service.ts";
import type { AssessedRequest, Resolution } from "./queue.ts";
import { describeMatchedRules } from "./rule-wording.ts";

/** Writes each request and its resolution to the history table. */
export class AuditLog {
  readonly #store: Store;
  readonly #history: History;
  readonly #policy: PolicyService;
  readonly #settings: SettingsFile;

  constructor(store: Store, history: History, policy: PolicyService, settings: SettingsFile) {
    this.#settings = settings;
    this.#policy = policy;
    this.#store = store;
    this.#history = history;
  }

  recordArrival(pending: AssessedRequest): void {
    this.#store.write((database) => this.#history.insertRow(database, pending));
  }

  /** Records a call that got no card and that no rule decided, without the content of any file. */
  recordUnaskedCall(assessed: AssessedRequest, resolution: Resolution): void {
    const isTurnedOff = resolution.ending === "unasked" && !this.#settings.current.recordUnaskedCalls;
    // Saved files are restored from their entry, so a call that has some is always recorded.
    this.#history.recordOutline(assessed, resolution, isTurnedOff);
  }

  recordResolution(pending: AssessedRequest, resolution: Resolution): void {
    if (resolution.ending === "unasked") return this.recordUnaskedCall(pending, resolution);
    const { request, facts, match } = pending;
    const isAllowed = resolution.ending === "allowed";
    const context = isAllowed && !isFlagged(facts.risk) ? buildRuleContext(pending) : undefined;
    const result = isAllowed ? this.#policy.evaluateRequest(pending) : undefined;
    const isSuggestible =
      context?.kind === "command" &&
      result?.reason === "no-matching-rule" &&
      namesEveryPushTarget(pending) &&
      !findWorkLoss(facts) &&
      !findCheckedOutPath(facts);
    this.#store.write((database) => {
      const suggestionKey =
        isSuggestible && match.project
          ? claimSuggestionKey(this.#store, database, request, match.project, context)
          : undefined;
      // The user has read the changed script, so the rule applies to it from now on.
      if (result?.reason === "pin-changed") this.#policy.acceptPins(database, match.project, result.pins);
      // The reason for declining a question is in effect its answer, which can be a password.
      const isTypedAnswer = request.subject.kind === "question" && resolution.by === "user";
      const reason = isTypedAnswer ? undefined : resolution.reason;
      this.#history.completeRow(database, pending, { ...resolution, reason }, { suggestionKey });
    });
  }

  /** Records the resolution and the use of each matched rule in one transaction. Returns false if that fails. */
  recordRuleResolution(pending: AssessedRequest, resolution: Resolution, result: PolicyResult): boolean {
    const isRecorded = this.#store.write((database) => {
      for (const rule of result.matchedRules) recordRuleUse(database, rule);
      this.#policy.acceptPins(database, pending.match.project, result.pins);
      this.#history.completeRow(database, pending, resolution, { ruleText: describeMatchedRules(result) });
      return true;
    });
    return isRecorded === true;
  }

  getRowId(pending: AssessedRequest): number | undefined {
    return this.#history.getRowId(pending);
  }
}

import { AGENT_MANIFESTS, mayLeaveCodexSandbox } from "../../app/agents/manifests.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "../../app/display/display-text.ts";
import { escapeLineBreaks, sanitizeText } from "../../app/display/sanitize.ts";
import { isFlagged } from "../../app/findings/codes.ts";
import { redactForStorage } from "../../app/inspect/storage.ts";
import { describeCommandRule, getRuleLookupKey } from "../../app/policy/command-rules.ts";
import { isProtectedPath } from "../../app/policy/editable-paths.ts";
import { isUnread, listCautionCodes } from "../../app/policy/evaluate-policy.ts";
import type { PolicyJobResult } from "../../app/policy/policy-job.ts";
import { hasUnknownPush, listPushes } from "../../app/policy/push-targets.ts";
import { findCheckedOutPath, findStagingExcess } from "../../app/policy/rule-limits.ts";
import { findWorkLoss } from "../../app/policy/work-loss.ts";
import type { Project } from "../../app/workspace/project.ts";
import { listChangedPaths } from "../../app/assessment/operations.ts";
import { buildRuleContext, type RuleContext } from "../../app/policy/rule-context.ts";
import {
  getRestrictionHashInput,
  getRuleScope,
  isExcludedByDefault,
  SCOPE_CHOICES,
} from "../../app/policy/rule-scopes.ts";
import { applySandboxChoice } from "../../app/policy/sandbox-scope.ts";
import type { Restriction, RulePattern } from "../../app/policy/saved-rule.ts";
import type { RestrictionInput, ScopeChoice } from "../../app/protocol/bridge-inputs.ts";
import type { RuleChoice, RuleOffer } from "../../app/protocol/bridge.ts";
import { addRule, declineSuggestion, type ScopeOption } from "../store/rules.ts";
import type { Store } from "../store/store.ts";
import { claimSuggestionKey } from "../store/suggestions.ts";
import type { PolicyService } from "./policy-service.ts";
import { bindPushRules, buildPushBinding, type PushBinding } from "./push-bindings.ts";
import type { PendingRequest } from "./queue.ts";
import type { RequestPipeline } from "./request-pipeline.ts";

interface RuleDraft {
  matchKey: unknown;
  pattern: RulePattern;
  text: DisplayText;
}

/** The rules that `offer` lists for one request. `result` rests on the disk as it was when they were built. */
export interface RuleProposal {
  offer: RuleOffer;
  context: RuleContext;
  result: PolicyJobResult;
  similarDrafts?: RuleDraft[];
  exactBinding?: PushBinding;
}

const EXCLUDED_AGENTS = sanitizeText(
  AGENT_MANIFESTS.flatMap(({ name, allowOutranksDenyRules }) => (allowOutranksDenyRules ? name : [])).join(
    " and ",
  ),
);

/** Creates rules, from a request or from what the user writes. */
export class RuleEditor {
  readonly #store: Store;
  readonly #policy: PolicyService;
  readonly #pipeline: RequestPipeline;

  constructor(store: Store, policy: PolicyService, pipeline: RequestPipeline) {
    this.#store = store;
    this.#policy = policy;
    this.#pipeline = pipeline;
  }

  get isWritable(): boolean {
    return !this.#store.problem;
  }

  /** Whether `buildProposal` is likely to offer a rule. It reads no disk. */
  canSaveRule(pending: PendingRequest): boolean {
    const { request, facts, textFacts } = pending;
    const context = this.isWritable && buildRuleContext(pending);
    if (!context || isUnread(facts)) return false;
    // No rule would ever apply to such a command.
    const loss = findWorkLoss(facts);
    const isUncovered = hasUnknownPush(facts) || loss === "unchecked" || loss === "shred";
    if (context.kind === "command" && !pending.isLoading && (isUncovered || findStagingExcess(facts)))
      return false;
    const isInCwd = (path: string): boolean => path.startsWith(`${request.cwd}/`);
    return (
      context.kind !== "edit" ||
      !listChangedPaths(textFacts.operations).some(
        (path) => isInCwd(path) && isProtectedPath(path, request.cwd!),
      )
    );
  }

  async buildProposal(pending: PendingRequest): Promise<RuleProposal | undefined> {
    if (pending.isLoading) await this.#pipeline.loadDisk(pending);
    const { request, view, facts } = pending;
    const context = buildRuleContext(pending);
    if (!context || !this.canSaveRule(pending)) return undefined;
    const result = await this.#pipeline.proposeRules(pending);
    if (result.mayPrintCredentials) return undefined;
    const { project } = result;
    const requiresExactScope = isFlagged(view.summary.risk);
    const similarDrafts = requiresExactScope ? undefined : this.#buildSimilarDrafts(pending, context, result);
    const exactBinding = buildPushBinding(listPushes(facts), view.secrets);
    const loss = findWorkLoss(facts);
    const hasSession = Boolean(request.session);
    const offer: RuleOffer = {
      kind: context.kind,
      similar: similarDrafts?.map(({ text }) => text),
      pushLimit: exactBinding && formatDisplayText`It may only ${exactBinding.text}.`,
      followsCheckout: findCheckedOutPath(facts) !== undefined,
      losesWork: context.kind === "command" && loss === "work",
      needsCopy: loss === "ignored-directory",
      repository: project.repositoryId === undefined ? undefined : formatProject(project),
      directory: view.directory,
      excludedAgents: EXCLUDED_AGENTS,
      requiresExactScope,
      hasExtras: context.hasExtras,
      hasSession,
      defaultScope: {
        scopeKind: requiresExactScope || project.repositoryId === undefined ? "directory" : "repository",
        agents: requiresExactScope || isExcludedByDefault(request) ? "one" : "most",
        sessionOnly: context.kind === "edit" && hasSession,
        leavesSandbox: mayLeaveCodexSandbox(request),
      },
    };
    return { offer, context, result, similarDrafts, exactBinding };
  }

  /** Returns false if `choice` is not among the offered ones, or if the write fails. */
  saveRule(
    pending: PendingRequest,
    { offer, context, result, similarDrafts, exactBinding }: RuleProposal,
    choice: RuleChoice,
  ): boolean {
    const { request, view } = pending;
    const { project, linkPins } = result;
    const isExact = choice.type === "exact" && context.kind === "command";
    const exactPattern: RulePattern = {
      type: "exact",
      cautions: listCautionCodes(pending.facts).sort(),
      pushTargets: exactBinding?.pushTargets,
    };
    const exactText = offer.pushLimit
      ? formatDisplayText`${view.transcript}\n${offer.pushLimit}`
      : view.transcript;
    const drafts = isExact
      ? [{ matchKey: context.matchKey, pattern: exactPattern, text: exactText }]
      : similarDrafts;
    const buildScopeOption = (scopeChoice: ScopeChoice, matchKey: unknown): ScopeOption[] => {
      const { scopeKind, agents, sessionOnly } = scopeChoice;
      const scope = getRuleScope(request, project, context.extras, scopeChoice);
      if (!scope || (offer.requiresExactScope && (scopeKind !== "directory" || agents !== "one"))) return [];
      const key = this.#store.computeKeyedHash(scope.getHashInput(matchKey));
      const projectText =
        scopeKind === "everywhere" ? toDisplayText("") : (offer.repository ?? offer.directory);
      return [
        {
          key,
          project: projectText,
          scope: describeScope(view.summary.agent, offer, scopeChoice),
          sessionOnly,
        },
      ];
    };
    if (!drafts) return false;
    const isSaved = this.#store.write((database) => {
      for (const { matchKey, pattern, text } of drafts) {
        const [chosen] = buildScopeOption(choice, matchKey);
        if (!chosen) return false;
        const scopeOptions = SCOPE_CHOICES.flatMap((other) => buildScopeOption(other, matchKey));
        addRule(database, {
          ...chosen,
          key: applySandboxChoice(pattern, chosen, choice.leavesSandbox),
          effect: "allow",
          pattern: JSON.stringify(pattern),
          text,
          scopeOptions,
        });
      }
      declineSuggestion(database, claimSuggestionKey(this.#store, database, request, project, context));
      this.#policy.acceptPins(database, project, [
        ...pending.facts.pins,
        ...(isExact ? linkPins : (result.baselinePins ?? [])),
      ]);
      return true;
    }, "flush");
    return isSaved === true;
  }

  /** Saves a deny or always-ask rule for the project of `pending`, or everywhere. Throws a message for the user. */
  async saveRestriction(
    input: RestrictionInput & { ruleId?: number },
    pending?: PendingRequest,
  ): Promise<void> {
    const { effect, kind, ruleId } = input;
    const text = input.text.trim();
    if (!/[^*\s]/.test(text)) throw new Error("Write what the rule is for, such as: git push --force");
    if (kind === "command" && /[;|&]/.test(text))
      throw new Error("A rule is for one command. It also matches inside a chain.");
    if (escapeLineBreaks(redactForStorage(text)) !== text || text.includes("⟨"))
      throw new Error("A rule cannot hold a secret or a hidden character. Put * in its place.");
    const project = pending && (await this.#pipeline.proposeRules(pending)).project;
    const pattern = JSON.stringify({ type: "restriction", kind, text } satisfies Restriction);
    const reason = input.reason.trim() ? escapeLineBreaks(redactForStorage(input.reason.trim())) : undefined;
    const isSaved = this.#store.write((database) => {
      if (ruleId !== undefined) {
        const sql =
          "UPDATE OR REPLACE rules SET effect = ?, pattern = ?, text = ?, reason = ? WHERE id = ? AND effect != 'allow'";
        return database.run(sql, effect, pattern, text, reason ?? null, ruleId).changeCount > 0;
      }
      const projectText = project ? formatProject(project) : toDisplayText("");
      addRule(database, {
        key: this.#store.computeKeyedHash(
          getRestrictionHashInput(project ? "project" : "everywhere", project),
        ),
        effect,
        pattern,
        text: sanitizeText(text),
        reason,
        project: projectText,
        scope: project
          ? formatDisplayText`every agent in ${projectText}`
          : toDisplayText("every agent, everywhere"),
        sessionOnly: false,
      });
      return true;
    }, "flush");
    if (!isSaved) throw new Error("The rule could not be saved.");
  }

  #buildSimilarDrafts(
    { view, facts, textFacts }: PendingRequest,
    context: RuleContext,
    result: PolicyJobResult,
  ): RuleDraft[] | undefined {
    const { kind, matchKey } = context;
    const name = escapeLineBreaks(redactForStorage(context.name ?? ""));
    if (kind === "tool")
      return [
        {
          matchKey,
          pattern: { type: kind },
          text: formatDisplayText`Use the tool ${name}, with any arguments`,
        },
      ];
    if (kind === "fetch")
      return [{ matchKey, pattern: { type: kind }, text: formatDisplayText`Fetch any page from ${name}` }];
    if (this.#policy.writesPinnedFile(result.project, result.writtenPaths)) return undefined;
    if (kind === "edit")
      return result.isEditable
        ? [{ matchKey, pattern: { type: kind }, text: toDisplayText("Edit files in this project") }]
        : undefined;

    const rules = result.proposedRules ?? [];
    // A pattern is stored as it is, so it must not contain what the storage level masks.
    const storedText = rules
      .map((rule) => `${describeCommandRule(rule)}\n${JSON.stringify(rule)}`)
      .join("\n");
    const hasSecret = view.secrets.some(
      (secret) => storedText.includes(secret) || storedText.includes(JSON.stringify(secret).slice(1, -1)),
    );
    if (rules.length === 0 || hasSecret) return undefined;
    return bindPushRules(rules, { facts, textFacts }, view.secrets)?.map(({ rule, binding }) => {
      const text = escapeLineBreaks(redactForStorage(describeCommandRule(rule)));
      return {
        matchKey: { program: getRuleLookupKey(rule) },
        pattern: { ...rule, pushTargets: binding?.pushTargets },
        text: binding ? formatDisplayText`${text}, only to ${binding.text}` : text,
      };
    });
  }
}

/** A repository is named after its main worktree, so that all of its worktrees have one name. */
function formatProject({ repositoryId, directory }: Project): DisplayText {
  return escapeLineBreaks(redactForStorage(repositoryId?.replace(/\/\.git$/, "") ?? directory));
}

function describeScope(
  agent: DisplayText,
  offer: RuleOffer,
  { scopeKind, agents, sessionOnly }: ScopeChoice,
): DisplayText {
  const most = formatDisplayText`every local agent but ${offer.excludedAgents}`;
  const callers = sessionOnly ? agent : { one: agent, most, all: toDisplayText("every local agent") }[agents];
  const location = {
    repository: formatDisplayText` in the repository ${offer.repository ?? offer.directory}`,
    directory: offer.directory
      ? formatDisplayText` in ${offer.directory}`
      : toDisplayText(", with no folder given"),
    everywhere: toDisplayText(", everywhere"),
  }[scopeKind];
  const extras = toDisplayText(offer.hasExtras ? ", with the same environment and arguments" : "");
  return formatDisplayText`${callers}${location}${extras}`;
}

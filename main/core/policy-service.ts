import { mayLeaveCodexSandbox } from "../../app/agents/manifests.ts";
import { type CommandRule, listRuleLookupKeys } from "../../app/policy/command-rules.ts";
import {
  evaluatePolicy,
  type PolicyOptions,
  type PolicyResult,
  type RuleMatch,
} from "../../app/policy/evaluate-policy.ts";
import type { PolicyJob, PolicyJobResult } from "../../app/policy/policy-job.ts";
import type { Project } from "../../app/policy/project.ts";
import {
  type AnalyzedRequest,
  buildRuleContext,
  EDIT_MATCH_KEY,
  type RuleContext,
} from "../../app/policy/rule-context.ts";
import { getProjectId, listAllowScopes } from "../../app/policy/rule-scopes.ts";
import { listSandboxKeys } from "../../app/policy/sandbox-scope.ts";
import { getPatternType, type SavedRule } from "../../app/policy/saved-rule.ts";
import { isDialog } from "../../app/protocol/answers.ts";
import type { Database } from "../store/database.ts";
import { ProjectPins } from "../store/pins.ts";
import { findRulesByKeys, hasAnyRule } from "../store/rules.ts";
import type { Store } from "../store/store.ts";
import { formatDisplayText } from "../../app/display/display-text.ts";
import { redactError, type ScopedLogger } from "./logger.ts";

export type PolicyJobRunner = (job: PolicyJob) => Promise<PolicyJobResult>;

export interface ProjectMatch extends RuleMatch {
  /** Undefined if the disk was not consulted. */
  project?: Project;
}

/** A request, and the rules that `matchRules` found for it. */
export type MatchedRequest = AnalyzedRequest & { match?: ProjectMatch };

type ScopedRule = SavedRule & {
  root: string;
  /** The request may leave Codex's sandbox, which the rule does not cover. */
  lacksSandboxExit: boolean;
};

interface JobOutcome {
  /** The allow rules that the job was given. */
  rules: ScopedRule[];
  /** The rules that were left out for their `lacksSandboxExit`. */
  excludedRules: ScopedRule[];
  result: PolicyJobResult;
}

interface Dependencies {
  store: Store;
  home: string;
  isSmartMode: () => boolean;
  runPolicyJob: PolicyJobRunner;
  logger: ScopedLogger;
}

const NO_MATCH: ProjectMatch = { restrictions: [], exactRules: [], linkPins: [] };
const MAX_CACHED_PROJECTS = 200;

/** Connects `evaluatePolicy` to the stored rules and the disk. */
export class PolicyService {
  readonly #dependencies: Dependencies;
  /** The project that each directory was last found in. It only saves a job: each job locates the project again. */
  readonly #projectsByCwd = new Map<string | undefined, Project>();

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /**
   * Finds the rules for `analyzed`, and sets its `match`. Never rejects: after a failure no allow rule matches, and
   * `match.isIncomplete` is set if a deny or always-ask rule may be missing.
   */
  async matchRules(analyzed: MatchedRequest): Promise<void> {
    const { store, isSmartMode, logger } = this.#dependencies;
    analyzed.match = NO_MATCH;
    const { subject, remote } = analyzed.request;
    if (isDialog(subject) || (!isSmartMode() && store.read(hasAnyRule) === false)) return;
    const { restrictions } = store.readRestrictions();
    // The rules of a project are missing until the job has located it.
    const isIncomplete = !restrictions || (!remote && restrictions.hasProjectRules);
    analyzed.match = { ...NO_MATCH, restrictions: restrictions?.listRules() ?? [], isIncomplete };
    if (remote || !restrictions) return;
    try {
      const { rules, excludedRules, result } = await this.runJob(analyzed);
      const allowMatch = this.#matchAllowRules(analyzed, rules, result);
      if (excludedRules.length > 0 && !allowMatch.coverage && allowMatch.exactRules.length === 0)
        allowMatch.nearest = (await this.#findRuleLackingSandboxExit(analyzed)) ?? allowMatch.nearest;
      // A rule may have been saved while the job ran.
      const { restrictions: latest = restrictions, isStale } = store.readRestrictions();
      analyzed.match = {
        ...(isStale ? NO_MATCH : allowMatch),
        restrictions: latest.listRules(result.project),
      };
    } catch (error) {
      logger.error(formatDisplayText`Matching rules failed: ${redactError(error)}`);
    }
  }

  /** Decides `analyzed` from its current view and the result of `matchRules`. */
  evaluateRequest(analyzed: MatchedRequest, options: PolicyOptions = {}): PolicyResult {
    const { store } = this.#dependencies;
    const { match = NO_MATCH } = analyzed;
    return evaluatePolicy(analyzed, {
      ...options,
      match,
      findChangedPin: (pins) => {
        const found = store.read((database) => [
          this.#getPins(match.project!).findChangedPin(database, pins),
        ]);
        return found ? found[0] : pins[0];
      },
    });
  }

  /** Records the pins of `result` as approved. */
  acceptPins(database: Database, { match }: MatchedRequest, { pins = [] }: Pick<PolicyResult, "pins">): void {
    if (match?.project) this.#getPins(match.project).addPins(database, pins);
  }

  /** Runs the job of `analyzed` with the allow rules in its scope, and returns those too. */
  async runJob(
    analyzed: AnalyzedRequest,
    getOverrides: (project: Project) => Partial<PolicyJob> = () => ({}),
    { ignoresSandbox = false } = {},
  ): Promise<JobOutcome> {
    const { home, isSmartMode, runPolicyJob } = this.#dependencies;
    const { request, textView } = analyzed;
    const { subject: _subject, arguments: _arguments, ...origin } = request;
    const context = buildRuleContext({ ...analyzed, view: textView });
    let project = this.#projectsByCwd.get(request.cwd) ?? (await runPolicyJob({ origin, home })).project;
    for (let attempt = 0; attempt < 3; attempt++) {
      const foundRules = context ? this.#findAllowRules(analyzed, context, project) : [];
      const rules = foundRules.filter(({ lacksSandboxExit }) => ignoresSandbox || !lacksSandboxExit);
      const excludedRules = foundRules.filter((rule) => !rules.includes(rule));
      const listRules = (type: string): ScopedRule[] =>
        rules.filter(({ pattern }) => getPatternType(pattern) === type);
      const result = await runPolicyJob({
        origin,
        home,
        commands: context && textView.staticCommands,
        commandRules: listRules("command").map(({ id, pattern, root }) => ({
          id,
          rule: pattern as CommandRule,
          root,
        })),
        isSmartMode: isSmartMode() && !context?.hasExtras,
        editRoots: listRules("edit").map(({ root }) => root),
        editedPaths: context?.kind === "edit" ? textView.facts.changedPaths : undefined,
        linkPaths: listRules("exact").length > 0 ? textView.facts.namedPaths : undefined,
        ...getOverrides(project),
      });
      if (this.#projectsByCwd.size >= MAX_CACHED_PROJECTS) this.#projectsByCwd.clear();
      this.#projectsByCwd.set(request.cwd, result.project);
      if (JSON.stringify(result.project) === JSON.stringify(project)) return { rules, excludedRules, result };
      project = result.project;
    }
    throw new Error("The project of cwd changed in each of 3 attempts.");
  }

  /** Whether an edit rule was asked to cover a file that defines a pinned task or script. */
  writesPinnedFile({ project, writtenPaths }: PolicyJobResult): boolean {
    const pins = this.#getPins(project);
    const { store } = this.#dependencies;
    return writtenPaths.some((path) => store.read((database) => pins.isFilePinned(database, path)) ?? true);
  }

  /** Returns a rule that would match `analyzed` if it covered leaving Codex's sandbox. It is only a hint. */
  async #findRuleLackingSandboxExit(analyzed: AnalyzedRequest): Promise<RuleMatch["nearest"]> {
    const { rules, result } = await this.runJob(analyzed, undefined, { ignoresSandbox: true });
    const { exactRules, coverage } = this.#matchAllowRules(analyzed, rules, result);
    const matchedRules = [...exactRules, ...(coverage?.rules ?? [])];
    const rule = rules.find((candidate) => candidate.lacksSandboxExit && matchedRules.includes(candidate));
    return rule && { rule, reason: "it does not cover leaving Codex’s sandbox" };
  }

  #matchAllowRules({ request }: AnalyzedRequest, rules: ScopedRule[], result: PolicyJobResult): ProjectMatch {
    const { project, linkPins, commandMatch, isEditable } = result;
    const listRules = (...types: string[]): SavedRule[] =>
      rules.filter(({ pattern }) => types.includes(getPatternType(pattern)));
    const editRules = listRules("edit").slice(0, 1);
    const match: ProjectMatch = {
      ...NO_MATCH,
      project,
      linkPins,
      exactRules: result.mayPrintCredentials ? [] : listRules("exact"),
    };
    const explain = (rule: SavedRule | undefined, reason: string | undefined): ProjectMatch =>
      rule && reason ? { ...match, nearest: { rule, reason } } : match;
    const cover = (covering: SavedRule[], usesSmartMode = false): ProjectMatch =>
      covering.length > 0 || usesSmartMode
        ? { ...match, coverage: { rules: covering, usesSmartMode } }
        : match;

    if (result.mayPrintCredentials) return explain(listRules("exact")[0], "git may print a credential file");
    if (request.subject.kind === "tool") return cover(listRules("tool", "fetch").slice(0, 1));
    if (commandMatch?.isMatch === false)
      return explain(
        rules.find(({ id }) => id === commandMatch.nearestRuleId),
        commandMatch.reason,
      );
    if (this.writesPinnedFile(result))
      return explain(editRules[0], "this changes a script that a rule allows to run");
    if (request.subject.kind === "edit")
      return isEditable
        ? cover(editRules)
        : explain(editRules[0], "a file is outside the project, or decides what runs");
    if (!commandMatch) return match;
    const commandRules = rules.filter(({ id }) => commandMatch.ruleIds.includes(id));
    return cover(
      [...commandRules, ...(commandMatch.usesEditRule ? editRules : [])],
      commandMatch.usesSmartMode,
    );
  }

  #findAllowRules(
    { request, textView }: AnalyzedRequest,
    context: RuleContext,
    project: Project,
  ): ScopedRule[] {
    const { store } = this.#dependencies;
    const commands = textView.staticCommands;
    const commandKeys = commands
      ? [EDIT_MATCH_KEY, ...listRuleLookupKeys(commands).map((program) => ({ program }))]
      : [];
    const mayLeaveSandbox = mayLeaveCodexSandbox(request);
    const rules = store.read((database) => {
      const scopesByKey = new Map<string, Omit<ScopedRule, keyof SavedRule>>();
      for (const { root, isSingleAgent, getHashInput } of listAllowScopes(request, project, context.extras))
        for (const matchKey of [context.matchKey, ...commandKeys]) {
          const scopeHash = store.computeKeyedHash(getHashInput(matchKey));
          for (const { key, leavesSandbox } of listSandboxKeys(scopeHash, isSingleAgent))
            scopesByKey.set(key, { root, lacksSandboxExit: mayLeaveSandbox && !leavesSandbox });
        }
      return findRulesByKeys(database, [...scopesByKey.keys()]).map((rule) => ({
        ...rule,
        ...scopesByKey.get(rule.key)!,
      }));
    });
    return rules ?? [];
  }

  #getPins(project: Project): ProjectPins {
    return new ProjectPins(this.#dependencies.store, getProjectId(project));
  }
}

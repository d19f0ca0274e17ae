import { mayLeaveCodexSandbox } from "../agents/manifests.ts";
import type { StaticCommand } from "../languages/analyzer.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { listRuleLookupKeys } from "./command-rules.ts";
import type { Project } from "../workspace/project.ts";
import { EDIT_MATCH_KEY, type RuleContext } from "./rule-context.ts";
import { getRestrictionHashInput, listAllowScopes } from "./rule-scopes.ts";
import { listSandboxKeys } from "./sandbox-scope.ts";
import { getPatternType, type Restriction, type SavedRule } from "./saved-rule.ts";

/** `key` is the keyed hash of the rule's scope, and of its command, tool or host. */
export type KeyedRule = SavedRule & { key: string };

export type ScopedRule = KeyedRule & {
  /** The directory that it may act in. */
  root: string;
  /** The request may leave Codex's sandbox, which the rule does not cover. */
  lacksSandboxExit: boolean;
};

/** Every saved rule at one time, in memory. */
export class RuleSet {
  readonly #computeHash: (value: unknown) => string;
  readonly #restrictions: KeyedRule[];
  readonly #allowRules: Map<string, KeyedRule[]>;
  readonly #patternTypes: Set<string>;
  readonly #globalScopeHash: string;

  /** `rules` are ordered by id. */
  constructor(rules: KeyedRule[], computeHash: (value: unknown) => string) {
    const { allow = [], other = [] } = Object.groupBy(rules, ({ effect }) =>
      effect === "allow" ? effect : "other",
    );
    this.#computeHash = computeHash;
    this.#restrictions = other;
    this.#allowRules = Map.groupBy(allow, ({ key }) => key);
    this.#patternTypes = new Set(allow.map(({ pattern }) => getPatternType(pattern)));
    this.#globalScopeHash = computeHash(getRestrictionHashInput("everywhere"));
  }

  get hasAllowRules(): boolean {
    return this.#allowRules.size > 0;
  }

  get hasRestrictions(): boolean {
    return this.#restrictions.length > 0;
  }

  get hasProjectRestrictions(): boolean {
    return this.#restrictions.some(({ key }) => key !== this.#globalScopeHash);
  }

  hasAllowRule({ id, key }: KeyedRule): boolean {
    return this.#allowRules.get(key)?.some((rule) => rule.id === id) ?? false;
  }

  /** Whether matching needs to know which paths a request touches. */
  get needsScan(): boolean {
    return (
      this.hasProjectRestrictions ||
      this.#restrictions.some(({ pattern }) => (pattern as Restriction).kind === "path")
    );
  }

  /** Lists the deny and always-ask rules that apply everywhere, and those of `projects`. */
  listRestrictions(projects: Project[]): KeyedRule[] {
    const keys = this.hasProjectRestrictions ? projects.map((project) => this.#getProjectKey(project)) : [];
    return this.#restrictions.filter(({ key }) => key === this.#globalScopeHash || keys.includes(key));
  }

  listProjectRestrictions(project: Project): KeyedRule[] {
    const projectKey = this.#getProjectKey(project);
    return this.#restrictions.filter(({ key }) => key === projectKey);
  }

  #getProjectKey(project: Project): string {
    return this.#computeHash(getRestrictionHashInput("project", project));
  }

  /** Lists the allow rules whose scope holds `request`, and that are for its text, or for one of its `commands`. */
  findAllowRules(
    request: ApprovalRequest,
    project: Project,
    { kind, matchKey, extras }: RuleContext,
    commands: StaticCommand[] | undefined,
  ): ScopedRule[] {
    // Each match key costs a hash for each scope, so one is skipped if no rule of its type exists.
    const selectKeys = (type: string, keys: unknown[]): unknown[] =>
      this.#patternTypes.has(type) ? keys : [];
    const programKeys = commands ? listRuleLookupKeys(commands).map((program) => ({ program })) : [];
    const matchKeys = [
      ...selectKeys(kind === "command" ? "exact" : kind, [matchKey]),
      ...selectKeys("edit", commands ? [EDIT_MATCH_KEY] : []),
      ...selectKeys("command", programKeys),
    ];
    // A rule that allows a watched call does not answer the request to leave the sandbox, which comes separately.
    const mayLeaveSandbox = mayLeaveCodexSandbox(request) && request.hook?.passBehavior !== "denies";
    const rules = listAllowScopes(request, project, extras).flatMap(({ root, isSingleAgent, getHashInput }) =>
      matchKeys
        .flatMap((candidate) => listSandboxKeys(this.#computeHash(getHashInput(candidate)), isSingleAgent))
        .flatMap(({ key, leavesSandbox }) =>
          (this.#allowRules.get(key) ?? []).map((rule) => ({
            ...rule,
            root,
            lacksSandboxExit: mayLeaveSandbox && !leavesSandbox,
          })),
        ),
    );
    return rules.sort((a, b) => a.id - b.id);
  }
}

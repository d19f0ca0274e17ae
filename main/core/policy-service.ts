import { hasLocalDirectory } from "../../app/assessment/request-workspace.ts";
import {
  evaluatePolicy,
  NO_MATCH,
  type PolicyOptions,
  type PolicyResult,
  type RuleMatch,
} from "../../app/policy/evaluate-policy.ts";
import type { Project } from "../../app/workspace/project.ts";
import { getPathMatchKey } from "../../app/policy/restriction-scan.ts";
import { getProjectId } from "../../app/policy/rule-scopes.ts";
import { getPatternType, type SavedRule } from "../../app/policy/saved-rule.ts";
import type { Pin } from "../../app/protocol/request-facts.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import type { Database } from "../store/database.ts";
import { ProjectPins } from "../store/pins.ts";
import type { Store } from "../store/store.ts";
import type { Matching } from "./jobs.ts";
import type { AssessedRequest } from "./queue.ts";

interface Dependencies {
  store: Store;
  home: string;
  isSmartMode: () => boolean;
}

/** Connects `evaluatePolicy` to the stored rules and pins. */
export class PolicyService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** Returns what a job needs to match rules, or undefined if none could apply. `allows` includes the allow rules. */
  prepareMatching({ allows = true, isRequired = false } = {}): Matching | undefined {
    const { store, home } = this.#dependencies;
    const { snapshot } = store.readRules();
    const isSmartMode = this.#dependencies.isSmartMode();
    const mayAllow = allows && (isSmartMode || snapshot?.rules.hasAllowRules === true);
    if (!snapshot || !(isRequired || mayAllow || snapshot.rules.hasRestrictions)) return undefined;
    return { rules: snapshot.getSharedRules(), home, allows: mayAllow, isSmartMode };
  }

  /**
   * Revises a job's `match` with the store as it is now, since a rule may have been saved or revoked while the job ran.
   * Without a `match`, no allow rule applies, and `isIncomplete` is set if a deny or always-ask rule may be missing.
   */
  completeMatch(request: ApprovalRequest, match: RuleMatch = NO_MATCH): RuleMatch {
    const { snapshot, isStale } = this.#dependencies.store.readRules();
    const { project, scan, exactRules, coverage } = match;
    if (!snapshot) return { ...NO_MATCH, isIncomplete: true };
    const { rules } = snapshot;
    const restrictions = rules.listRestrictions(project ? [project, ...(scan?.projects ?? [])] : []);
    if (!project)
      return { ...NO_MATCH, restrictions, isIncomplete: !request.remote && rules.hasProjectRestrictions };
    // A path rule that was saved while the job ran has not been compared with the disk.
    const isUnscanned = (rule: SavedRule): boolean => {
      const key = getPathMatchKey(rule);
      return key !== undefined && !scan?.pathMatches.has(key);
    };
    const isIncomplete =
      scan?.isComplete === false || (hasLocalDirectory(request) && restrictions.some(isUnscanned));
    if (isIncomplete) return { ...NO_MATCH, project, scan, restrictions, isIncomplete };
    if (isStale || ![...exactRules, ...(coverage?.rules ?? [])].every((rule) => rules.hasAllowRule(rule)))
      return { ...NO_MATCH, project, scan, restrictions };
    if (!coverage || !this.writesPinnedFile(project, coverage.writtenPaths))
      return { ...match, restrictions };
    const rule = coverage.rules.find(({ pattern }) => getPatternType(pattern) === "edit");
    const nearest = rule && { rule, reason: "this changes a script that a rule allows to run" };
    return { ...match, restrictions, coverage: undefined, nearest };
  }

  evaluateRequest(assessed: AssessedRequest, options: PolicyOptions = {}): PolicyResult {
    const { store } = this.#dependencies;
    const { match } = assessed;
    return evaluatePolicy(assessed, {
      ...options,
      match,
      findChangedPin: (pins, rules) => {
        if (pins.length === 0) return undefined;
        const found = store.read((database) => [
          this.#getPins(match.project!).findChangedPin(database, pins, rules),
        ]);
        return found ? found[0] : pins[0];
      },
    });
  }

  /** Like `evaluateRequest`, with the rules as they are now. Call it after waiting for anything. */
  reevaluateRequest(assessed: AssessedRequest, options: PolicyOptions): PolicyResult {
    const { request, match } = assessed;
    return this.evaluateRequest({ ...assessed, match: this.completeMatch(request, match) }, options);
  }

  /** Records `pins` as approved. */
  acceptPins(database: Database, project: Project | undefined, pins: Pin[] = []): void {
    if (project) this.#getPins(project).addPins(database, pins);
  }

  /** Whether one of `writtenPaths`, which are relative to `project`, defines a pinned task or script. */
  writesPinnedFile(project: Project, writtenPaths: string[]): boolean {
    const pins = this.#getPins(project);
    const { store } = this.#dependencies;
    return writtenPaths.some((path) => store.read((database) => pins.isFilePinned(database, path)) ?? true);
  }

  #getPins(project: Project): ProjectPins {
    return new ProjectPins(this.#dependencies.store, getProjectId(project));
  }
}

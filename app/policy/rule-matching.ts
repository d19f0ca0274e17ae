// Finds the rules that are in scope for a request, and matches them against the disk.
import type { AssessmentFacts } from "../assessment/assessment.ts";
import { listChangedPaths } from "../assessment/operations.ts";
import type { StaticCommand } from "../languages/analyzer.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { CommandRule } from "./command-rules.ts";
import { NO_MATCH, type RuleMatch } from "./evaluate-policy.ts";
import {
  executePolicyJob,
  locateRequestProject,
  type PolicyJob,
  type PolicyJobResult,
} from "./policy-job.ts";
import type { Project } from "../workspace/project.ts";
import { buildRuleContext } from "./rule-context.ts";
import type { RuleSet, ScopedRule } from "./rule-set.ts";
import { getPatternType } from "./saved-rule.ts";

export interface MatchOptions {
  home: string;
  /** Without it, only the deny and always-ask rules are found. */
  allows: boolean;
  isSmartMode: boolean;
}

export type WorkspaceOpener = (root: string) => Workspace | undefined;

/** `textFacts` are those of the request's own text. */
export function matchRules(
  request: ApprovalRequest,
  textFacts: AssessmentFacts,
  ruleSet: RuleSet,
  options: MatchOptions,
  openWorkspace: WorkspaceOpener,
): RuleMatch {
  const project = locateRequestProject(request, options.home, openWorkspace);
  const restrictions = ruleSet.listRestrictions([project]);
  if (!options.allows) return { ...NO_MATCH, project, restrictions };
  const { rules, coveringRules, buildJob } = prepareJob(request, textFacts, ruleSet, options, project);
  const matchWith = (candidates: ScopedRule[]): RuleMatch =>
    toRuleMatch(request, candidates, executePolicyJob(buildJob(candidates), openWorkspace));
  const match = { ...matchWith(coveringRules), restrictions };
  if (coveringRules.length === rules.length || match.coverage || match.exactRules.length > 0) return match;

  // A rule that would match if it covered leaving Codex's sandbox is only a hint.
  const { exactRules, coverage } = matchWith(rules);
  const matchedRules = [...exactRules, ...(coverage?.rules ?? [])];
  const rule = rules.find((candidate) => candidate.lacksSandboxExit && matchedRules.includes(candidate));
  return rule ? { ...match, nearest: { rule, reason: "it does not cover leaving Codex’s sandbox" } } : match;
}

/** Builds what `Always allow` could save for `request`. */
export function proposeRules(
  request: ApprovalRequest,
  textFacts: AssessmentFacts,
  ruleSet: RuleSet,
  options: MatchOptions,
  openWorkspace: WorkspaceOpener,
): PolicyJobResult {
  const project = locateRequestProject(request, options.home, openWorkspace);
  const { coveringRules, buildJob } = prepareJob(request, textFacts, ruleSet, options, project);
  const job = { ...buildJob(coveringRules), buildsRules: true, linkPaths: textFacts.namedPaths };
  return executePolicyJob(job.editedPaths ? { ...job, editRoots: [project.root] } : job, openWorkspace);
}

/** `coveringRules` are the `rules` without `lacksSandboxExit`. */
function prepareJob(
  request: ApprovalRequest,
  textFacts: AssessmentFacts,
  ruleSet: RuleSet,
  { home, isSmartMode }: MatchOptions,
  project: Project,
): { rules: ScopedRule[]; coveringRules: ScopedRule[]; buildJob: (rules: ScopedRule[]) => PolicyJob } {
  const context = buildRuleContext({ request, facts: textFacts });
  const commands: StaticCommand[] | undefined = context && textFacts.staticCommands?.slice();
  const rules = context ? ruleSet.findAllowRules(request, project, context, commands) : [];
  return {
    rules,
    coveringRules: rules.filter(({ lacksSandboxExit }) => !lacksSandboxExit),
    buildJob: (candidates) => ({
      request,
      project,
      home,
      commands,
      commandRules: selectRules(candidates, "command").map(({ id, pattern, root }) => ({
        id,
        rule: pattern as CommandRule,
        root,
      })),
      isSmartMode: isSmartMode && !context?.hasExtras,
      editRoots: selectRules(candidates, "edit").map(({ root }) => root),
      editedPaths: context?.kind === "edit" ? listChangedPaths(textFacts.operations) : undefined,
      linkPaths: selectRules(candidates, "exact").length > 0 ? textFacts.namedPaths : undefined,
    }),
  };
}

function selectRules(rules: ScopedRule[], ...types: string[]): ScopedRule[] {
  return rules.filter(({ pattern }) => types.includes(getPatternType(pattern)));
}

function toRuleMatch({ subject }: ApprovalRequest, rules: ScopedRule[], result: PolicyJobResult): RuleMatch {
  const { project, linkPins, commandMatch, isEditable, writtenPaths } = result;
  const editRules = selectRules(rules, "edit").slice(0, 1);
  const exactRules = selectRules(rules, "exact");
  const match: RuleMatch = {
    ...NO_MATCH,
    project,
    linkPins,
    exactRules: result.mayPrintCredentials ? [] : exactRules,
  };
  const addHint = (rule: ScopedRule | undefined, reason: string | undefined): RuleMatch =>
    rule && reason ? { ...match, nearest: { rule, reason } } : match;
  const addCoverage = (covering: ScopedRule[], usesSmartMode = false): RuleMatch =>
    covering.length > 0 || usesSmartMode
      ? { ...match, coverage: { rules: covering, usesSmartMode, writtenPaths } }
      : match;

  if (result.mayPrintCredentials) return addHint(exactRules[0], "git may print a credential file");
  if (subject.kind === "tool") return addCoverage(selectRules(rules, "tool", "fetch").slice(0, 1));
  if (result.editProblem) return addHint(editRules[0], result.editProblem);
  if (subject.kind === "edit") return isEditable ? addCoverage(editRules) : match;
  if (!commandMatch) return match;
  if (!commandMatch.isMatch)
    return addHint(
      commandMatch.exceedsEditRule ? editRules[0] : rules.find(({ id }) => id === commandMatch.nearestRuleId),
      commandMatch.reason,
    );
  const commandRules = rules.filter(({ id }) => commandMatch.ruleIds.includes(id));
  return addCoverage(
    [...commandRules, ...(commandMatch.usesEditRule ? editRules : [])],
    commandMatch.usesSmartMode,
  );
}

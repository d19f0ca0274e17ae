import { isCredentialPath } from "../analysis/paths/credential-files.ts";
import type { AssessmentFacts } from "../assessment/assessment.ts";
import { isFlagged } from "../findings/codes.ts";
import { isDialog } from "../protocol/answers.ts";
import type { ChangedPin, Pin } from "../protocol/request-facts.ts";
import { toAbsolutePath } from "../text/paths.ts";
import type { Project } from "../workspace/project.ts";
import { getPathMatchKey, type RestrictionScan } from "./restriction-scan.ts";
import { selectPushRules } from "./push-targets.ts";
import { matchRestriction } from "./restrictions.ts";
import { type AnalyzedRequest, buildRuleContext } from "./rule-context.ts";
import { findCheckedOutPath, findStagingExcess } from "./rule-limits.ts";
import type { KeyedRule } from "./rule-set.ts";
import type { Restriction, SavedRule } from "./saved-rule.ts";
import { deletesIgnoredDirectory, type EditTest, findWorkLoss, type WorkLoss } from "./work-loss.ts";

/** The saved rules that are in scope for a request, and which of them cover its text and paths. */
export interface RuleMatch {
  /** Undefined if the disk was not consulted. */
  project?: Project;
  /** The deny and always-ask rules in scope, whether or not they match. */
  restrictions: SavedRule[];
  /** Set if `restrictions` may lack a rule, because the store or the request's project could not be read. */
  isIncomplete?: boolean;
  /** Set if the paths that the request touches were examined for `restrictions`. */
  scan?: RestrictionScan;
  exactRules: KeyedRule[];
  /** Set if rules that are not exact, or smart mode, cover the whole request. An edit rule covers `writtenPaths`. */
  coverage?: { rules: KeyedRule[]; usesSmartMode: boolean; writtenPaths: string[] };
  /** The rule that came closest, and why it did not apply, as raw text. */
  nearest?: { rule: SavedRule; reason: string };
  /** Where the paths of the request lead, if an exact rule matches. */
  linkPins: Pin[];
}

export const NO_MATCH: RuleMatch = { restrictions: [], exactRules: [], linkPins: [] };

const LOSS_REASONS = {
  work: "loses-work",
  unchecked: "unchecked-loss",
  shred: "shreds-files",
  "ignored-directory": "loses-work",
} as const;

/** `pass` hands the request back to its caller. */
export type PolicyResult = {
  matchedRules: SavedRule[];
  /** The pins that the decision rests on. For `pin-changed`, those that allowing the request would accept. */
  pins?: Pin[];
} & (
  | { decision: "deny"; reason: "deny-rule" }
  | { decision: "ask"; reason: "ask-rule" | "flagged" | "no-matching-rule" | "new-warning" }
  | { decision: "ask"; reason: (typeof LOSS_REASONS)[WorkLoss] }
  | {
      decision: "ask";
      reason: "needs-input" | "rules-unread" | "may-match-rule" | "unsaved-loss" | "needs-copy";
    }
  /** `excess` is one clause of raw text. */
  | { decision: "ask"; reason: "exceeds-rule"; excess: string }
  | { decision: "ask"; reason: "pin-changed"; changedPin: ChangedPin }
  | { decision: "allow"; reason: "allow-rule" | "smart-mode" }
  | { decision: "pass"; reason: "paused" | "not-flagged" }
);

export interface PolicyOptions {
  isPaused?: boolean;
  /** The caller can only escalate to its own prompt, so the result is never `allow`. */
  isEscalationOnly?: boolean;
  /** A screened request is passed even if it is flagged. */
  ignoresFindings?: boolean;
  /** What the request destroys has been saved completely, and includes no credential file. */
  hasCompleteCopy?: boolean;
}

export interface PolicyEnvironment extends PolicyOptions {
  match: RuleMatch;
  /** Returns the first of `pins` that `rules` do not approve. */
  findChangedPin: (pins: Pin[], rules: SavedRule[]) => ChangedPin | undefined;
}

/** Decides a request. Precedence: pause, questions and plans, deny rules, ask rules, screening, allow rules and smart mode. */
export function evaluatePolicy(analyzed: AnalyzedRequest, environment: PolicyEnvironment): PolicyResult {
  if (environment.isPaused) return { decision: "pass", matchedRules: [], reason: "paused" };
  const { request, facts } = analyzed;
  if (isDialog(request.subject)) return { decision: "ask", matchedRules: [], reason: "needs-input" };
  const { certain: restrictions = [], possible } = Object.groupBy(
    environment.match.restrictions,
    (rule) =>
      environment.match.scan?.pathMatches.get(getPathMatchKey(rule) ?? "") ??
      matchRestriction(rule.pattern as Restriction, analyzed),
  );
  const denyRules = restrictions.filter(({ effect }) => effect === "deny");
  if (denyRules.length > 0) return { decision: "deny", matchedRules: denyRules, reason: "deny-rule" };
  if (restrictions.length > 0) return { decision: "ask", matchedRules: restrictions, reason: "ask-rule" };
  if (possible) return { decision: "ask", matchedRules: possible, reason: "may-match-rule" };
  if (environment.match.isIncomplete) return { decision: "ask", matchedRules: [], reason: "rules-unread" };

  const isScreened = environment.isEscalationOnly || request.hook?.onlyIfFlagged;
  if (isScreened && (environment.ignoresFindings || !isFlagged(facts.risk)))
    return { decision: "pass", matchedRules: [], reason: "not-flagged" };
  if (environment.isEscalationOnly) return { decision: "ask", matchedRules: [], reason: "flagged" };
  return evaluateAllowRules(analyzed, environment);
}

/** Tries the rules that cover the request's parts, and then each exact rule. */
function evaluateAllowRules(analyzed: AnalyzedRequest, environment: PolicyEnvironment): PolicyResult {
  const { facts, textFacts } = analyzed;
  const { match } = environment;
  const { exactRules, coverage, linkPins } = match;
  const candidates = exactRules.length > 0 ? exactRules : (coverage?.rules ?? []);
  if (candidates.length === 0 && !coverage)
    return { decision: "ask", matchedRules: [], reason: "no-matching-rule" };
  const isEdit = analyzed.request.subject.kind === "edit" ? () => true : createEditTest(match);
  const loss = findWorkLoss(facts, isEdit);
  const needsCopy = loss === "ignored-directory" && exactRules.length > 0;
  if (loss && !needsCopy) return { decision: "ask", matchedRules: candidates, reason: LOSS_REASONS[loss] };

  const newWarning: PolicyResult = { decision: "ask", matchedRules: candidates, reason: "new-warning" };
  if (isUnread(facts) || !buildRuleContext(analyzed)) return newWarning;
  const cautionCodes = listCautionCodes(omitIgnoredDirectories(facts));
  const results = exactRules
    .filter(({ pattern }) => {
      // A rule from release 0.1.0 was saved for what the command's own text shows.
      const approvedCodes = ("cautions" in pattern && pattern.cautions) || listCautionCodes(textFacts);
      return cautionCodes.every((code) => approvedCodes.includes(code));
    })
    .map((rule) => applyRules([rule], [...facts.pins, ...linkPins], analyzed, environment));
  if (coverage && !needsCopy && !isFlaggedBeyondEdits(facts, isEdit))
    results.unshift(applyRules(coverage.rules, [...facts.pins], analyzed, environment));
  const allowed = results.find(({ decision }) => decision === "allow");
  if (
    allowed &&
    needsCopy &&
    (!environment.hasCompleteCopy || facts.copyPlan?.lostPaths.some((path) => isCredentialPath(path)))
  )
    return { decision: "ask", matchedRules: allowed.matchedRules, reason: "needs-copy" };
  return allowed ?? results.find(({ reason }) => reason === "pin-changed") ?? results[0] ?? newWarning;
}

/** Omits the cautions that depend only on what an ignored directory holds, which changes between an exact rule's uses. */
function omitIgnoredDirectories(facts: AssessmentFacts): AssessmentFacts {
  const starts = new Set(facts.operations.filter(deletesIgnoredDirectory).map(({ source }) => source.start));
  const findings = facts.findings.filter(
    ({ type, start, source }) =>
      source || !starts.has(start) || (type !== "deletes-directory" && type !== "deletes-unrecoverable"),
  );
  return { ...facts, findings };
}

/** Decides a request whose text `rules` cover. Without a rule, smart mode covers it, which never stages or checks out. */
function applyRules(
  rules: SavedRule[],
  pins: Pin[],
  analyzed: AnalyzedRequest,
  { findChangedPin }: PolicyEnvironment,
): PolicyResult {
  if (rules.length === 0) return { decision: "allow", matchedRules: [], reason: "smart-mode" };
  const { rules: matchedRules, excess: pushExcess } = selectPushRules(rules, analyzed);
  const excess = pushExcess ?? findCheckedOutPath(analyzed.facts) ?? findStagingExcess(analyzed.facts);
  if (excess)
    return { decision: "ask", matchedRules: matchedRules.slice(0, 1), reason: "exceeds-rule", excess };
  const changedPin = findChangedPin(pins, matchedRules);
  return changedPin
    ? { decision: "ask", matchedRules, reason: "pin-changed", pins, changedPin }
    : { decision: "allow", matchedRules, reason: "allow-rule", pins };
}

function createEditTest({ coverage, project }: RuleMatch): EditTest {
  const writtenPaths = new Set(
    coverage?.writtenPaths.map((path) => toAbsolutePath(project?.root ?? "", path)),
  );
  return ({ paths, source }) =>
    source.step === undefined && paths.length > 0 && paths.every((path) => writtenPaths.has(path));
}

/** Whether `facts` have a warning other than that an edit replaces a file's uncommitted changes. */
function isFlaggedBeyondEdits({ risk, findings, operations }: AssessmentFacts, isEdit: EditTest): boolean {
  if (!isFlagged(risk)) return false;
  const editStarts = new Set(
    operations.flatMap((operation) =>
      operation.type === "file" && isEdit(operation) ? operation.source.start : [],
    ),
  );
  return findings.some(
    ({ type, severity, start, source }) =>
      isFlagged(severity) && (type !== "overwrites-unrecoverable" || source || !editStarts.has(start)),
  );
}

/** Lists the distinct public codes of the cautions. */
export function listCautionCodes({ findings }: AssessmentFacts): string[] {
  return [...new Set(findings.filter(({ severity }) => severity === "caution").map(({ code }) => code))];
}

/** Whether the disk, or a script that the request starts, could not be read. */
export function isUnread({ isUnchecked, findings }: AssessmentFacts): boolean {
  return isUnchecked === true || findings.some(({ code }) => code === "script-unread");
}

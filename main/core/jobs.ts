// What a worker thread executes. It is bundled apart from Piscina, of which the thread must load only one copy.
import { assessRequest, extendAssessment } from "../../app/assessment/assess-request.ts";
import type { Assessment, AssessmentFacts, AssessmentOptions } from "../../app/assessment/assessment.ts";
import {
  assessFileChanges,
  assessFileChangesBriefly,
  type FileChangeBatch,
} from "../../app/assessment/edits/saved-changes.ts";
import {
  hasLocalDirectory,
  openRequestWorkspace,
  type SessionFile,
} from "../../app/assessment/request-workspace.ts";
import type { DisplayText } from "../../app/display/display-text.ts";
import { evaluatePolicy, NO_MATCH, type RuleMatch } from "../../app/policy/evaluate-policy.ts";
import type { PolicyJobResult } from "../../app/policy/policy-job.ts";
import { addTaskReviews } from "../../app/policy/rule-context.ts";
import { scanRestrictions } from "../../app/policy/restriction-scan.ts";
import {
  matchRules,
  type MatchOptions,
  proposeRules,
  type WorkspaceOpener,
} from "../../app/policy/rule-matching.ts";
import { isTaskRule } from "../../app/policy/saved-rule.ts";
import type { FileChangeSummary } from "../../app/protocol/file-changes.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import {
  renderFileChange,
  type RenderedFileChange,
  summarizeFileChange,
} from "../../app/view/edits/file-change-view.ts";
import { renderCard, type RequestView } from "../../app/view/request-view.ts";
import { renderTranscript, type RequestTranscript } from "../../app/view/transcript.ts";
import { ChangeLog } from "../../app/workspace/change-log.ts";
import type { Disk, RequestWorkspace } from "../../app/workspace/disk.ts";
import { openWorkspace } from "../../app/workspace/file-system.ts";
import { openLocalDisk } from "../../app/workspace/local-disk.ts";
import { areReadsCurrent, type ReadSet } from "../../app/workspace/read-set.ts";
import { TreeListings } from "../../app/workspace/tree-listings.ts";
import { loadSharedRules, type SharedRules } from "../store/rule-snapshot.ts";

export interface Matching extends MatchOptions {
  rules: SharedRules;
}

export interface AssessJob {
  type: "assess";
  request: ApprovalRequest;
  options: AssessmentOptions;
  /** The real paths that earlier requests of the agent session created. */
  sessionFiles: SessionFile[];
  /** Set for a watched call, which no allow rule matches. */
  skipsStaging?: boolean;
  /** With `if-decisive`, it is read only if the request may be decided without a person. */
  disk: "skip" | "if-decisive" | "read";
  card: "skip" | "if-asking" | "render";
  matching?: Matching;
}

export interface AssessResult {
  facts: AssessmentFacts;
  textFacts: AssessmentFacts;
  match?: RuleMatch;
  view: RequestTranscript | RequestView;
  errors: readonly DisplayText[];
}

/** Matches a request that is already assessed. `propose` builds the rules that could be saved for it instead. */
export interface RuleJob<Type extends "match" | "propose"> {
  type: Type;
  request: ApprovalRequest;
  textFacts: AssessmentFacts;
  matching: Matching;
}

export type Job =
  | AssessJob
  | RuleJob<"match">
  | RuleJob<"propose">
  | { type: "check-reads"; reads: ReadSet }
  | { type: "summarize-changes"; batch: FileChangeBatch }
  | { type: "render-changes"; batch: FileChangeBatch };

export interface JobResults {
  assess: AssessResult;
  match: RuleMatch;
  propose: PolicyJobResult;
  "check-reads": boolean;
  "summarize-changes": FileChangeSummary[];
  "render-changes": RenderedFileChange[];
}

export function executeJob(job: Job, openDisk: () => Disk = openLocalDisk): JobResults[Job["type"]] {
  if (job.type === "assess") return executeAssessJob(job, openDisk);
  if (job.type === "check-reads") return areReadsCurrent(job.reads);
  if (job.type === "summarize-changes") return assessFileChangesBriefly(job.batch).map(summarizeFileChange);
  if (job.type === "render-changes") return assessFileChanges(job.batch).map(renderFileChange);
  const { request, textFacts, matching } = job;
  const disk = openDisk();
  const ruleSet = loadSharedRules(matching.rules);
  const opener = createOpener(disk, matching);
  if (job.type === "propose") return proposeRules(request, textFacts, ruleSet, matching, opener);
  const match = matchRules(request, textFacts, ruleSet, matching, opener);
  if (!needsScan(request, matching)) return match;
  const textAssessment = assessRequest(request, { pathContext: { home: matching.home } });
  const workspace = openRequestWorkspace(request, matching.home, [], disk)!;
  return scanRequest(textAssessment, workspace, matching, match, openDisk).match;
}

export function executeAssessJob(
  { request, options, sessionFiles, disk, card, matching, skipsStaging }: AssessJob,
  openDisk: () => Disk = openLocalDisk,
): AssessResult {
  const textAssessment = assessRequest(request, { ...options, reveal: options.reveal && disk === "skip" });
  const textFacts = textAssessment.facts;
  const localDisk = openDisk();
  const matchFacts = (facts: AssessmentFacts): RuleMatch | undefined =>
    matching &&
    matchRules(request, facts, loadSharedRules(matching.rules), matching, createOpener(localDisk, matching));
  const ruleMatch = matchFacts(textFacts);
  const isScanned = ruleMatch !== undefined && needsScan(request, matching!);
  const opened = openRequestWorkspace(request, options.pathContext.home!, sessionFiles, localDisk);
  const localWorkspace = opened && { ...opened, skipsStaging };
  const scanned = isScanned
    ? scanRequest(textAssessment, localWorkspace!, matching!, ruleMatch, openDisk)
    : undefined;
  const textMatch = scanned?.match ?? ruleMatch;
  const readsDisk =
    textFacts.diskDependency !== "none" &&
    (disk === "if-decisive" ? isScanned || mayDecide(textMatch) : disk === "read");
  const workspace = readsDisk ? localWorkspace : undefined;
  const assessment = workspace
    ? (scanned?.assessment ?? extendAssessment(textAssessment, workspace))
    : textAssessment;
  const { facts, errors } = assessment;
  const reviewedFacts = addTaskReviews({ facts, textFacts });
  const reviewedMatch = mayChangeMatch(reviewedFacts, textMatch) && matchFacts(reviewedFacts);
  const match = reviewedMatch
    ? { ...textMatch!, coverage: reviewedMatch.coverage, nearest: reviewedMatch.nearest }
    : textMatch;
  // Only the main thread has the pins, so its decision may still be to ask.
  const environment = { match: match ?? NO_MATCH, findChangedPin: () => undefined };
  const needsCard =
    card === "if-asking"
      ? evaluatePolicy({ request, facts, textFacts }, environment).decision === "ask"
      : card === "render";
  if (!needsCard) return { facts, textFacts, match, errors, view: renderTranscript(assessment) };
  const view = renderCard(assessment);
  // The digest is that of the masked view, so that showing the masked values is not taken for a change.
  const revealed = options.reveal && workspace && renderCard(assessRequest(request, options, workspace));
  return {
    facts,
    textFacts,
    match,
    errors,
    view: revealed ? { ...revealed, contextDigest: view.contextDigest } : view,
  };
}

function needsScan(request: ApprovalRequest, { rules }: Matching): boolean {
  return hasLocalDirectory(request) && loadSharedRules(rules).needsScan;
}

/** Assesses a request on the disk, and adds to `match` the deny and always-ask rules of what it touches. */
function scanRequest(
  textAssessment: Assessment,
  workspace: RequestWorkspace,
  matching: Matching,
  match: RuleMatch,
  openDisk: () => Disk,
): { assessment: Assessment; match: RuleMatch } {
  const ruleSet = loadSharedRules(matching.rules);
  const project = match.project!;
  const changeLog = new ChangeLog();
  const assessment = extendAssessment(textAssessment, { ...workspace, changeLog });
  const facts = [textAssessment.facts, assessment.facts];
  // A disk of its own keeps these reads out of those that the card rests on.
  const trees = new TreeListings(openDisk());
  const scan = scanRestrictions({
    project,
    facts,
    changeLog,
    ruleSet,
    trees,
    openWorkspace: createOpener(trees.disk, matching),
    home: matching.home,
  });
  const restrictions = ruleSet.listRestrictions([project, ...scan.projects]);
  return { assessment, match: { ...match, scan, restrictions } };
}

/** Every workspace of a job is on one `disk`, so that the job reads each status, setting and index once. */
function createOpener(disk: Disk, { home }: Matching): WorkspaceOpener {
  return (directory) => openWorkspace(directory, disk, home);
}

/** Whether the `taskReview`s in `facts` can change `match`, which was found without them. */
function mayChangeMatch({ staticCommands = [] }: AssessmentFacts, match: RuleMatch = NO_MATCH): boolean {
  const reviews = staticCommands.flatMap(({ taskReview }) => taskReview ?? []);
  if (!match.coverage) return reviews.length > 0 && mayDecide(match);
  const formats = match.coverage.rules.some(
    ({ pattern }) => pattern.type === "named" && pattern.name === "format",
  );
  return reviews.some(
    ({ excess, formatExcess, testOperands }) =>
      excess ?? ((formats && formatExcess) || testOperands === "executed"),
  );
}

function mayDecide({ coverage, exactRules, restrictions, nearest }: RuleMatch = NO_MATCH): boolean {
  // The body of a task can show that a named rule covers it, where its name and operands do not.
  const dependsOnTask = isTaskRule(nearest?.rule.pattern);
  return dependsOnTask || coverage !== undefined || exactRules.length + restrictions.length > 0;
}

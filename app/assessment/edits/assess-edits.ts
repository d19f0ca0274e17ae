import type { Finding } from "../../findings/finding.ts";
import type { TextAnalysis } from "../../inspect/text-analysis.ts";
import type { FileChange } from "../../protocol/request.ts";
import type { RequestWorkspace } from "../../workspace/disk.ts";
import { recordFileAccess } from "../path-assessment.ts";
import { isProjectFile } from "../project-files.ts";
import type { AssessedPath, TextAnalyzer } from "../text-analyzer.ts";
import type { WalkContext } from "../walk-context.ts";
import { compareEdit, type Comparison } from "./comparison.ts";
import { type FileEdit, isDeletion, planEdits } from "./edit-plan.ts";
import { DiffTimer } from "./file-diff.ts";
import { type FileLocation, listPossibleTargets } from "./file-location.ts";
import { analyzeChangeLines, type Fragment } from "./sent-changes.ts";

/**
 * The replacements that may be secrets. `any`: the file exists or may exist, and was not compared. `unusual`: no file
 * can be read, so identifiers and phrases stay readable outside configuration files. `none`: the file has shown which are.
 */
export type UnnamedValues = "any" | "unusual" | "none";

/** Where a path of an edit really leads. `name` is undefined if it may lead to several files. */
export interface LinkTarget {
  name?: TextAnalysis;
  isLinked: boolean;
  findings: Finding[];
}

export interface AssessedEdit {
  edit: FileEdit;
  path: AssessedPath;
  destination?: AssessedPath;
  linkTargets: LinkTarget[];
  /** Undefined if `edit.problem` is set. `fragment` then has the change as it was sent. */
  comparison?: Comparison;
  fragment?: Fragment;
  /** Its changed lines may be sent to a chat. */
  isShareable: boolean;
}

/** Compares `changes` with the disk, and records their operations in `context`. */
export function assessEdits(
  context: WalkContext,
  analyzer: TextAnalyzer,
  changes: readonly FileChange[],
  agent: string | undefined,
): {
  subject: { kind: "edits"; edits: AssessedEdit[] };
  createdPaths: string[];
  unnamedValues: UnnamedValues;
} {
  const { workspace } = context;
  const plan = planEdits(workspace, changes, agent);
  const timer = new DiffTimer();
  const edits = plan.map((edit): AssessedEdit => {
    const { location, destination, problem } = edit;
    const access = isDeletion(edit) ? "delete" : "write";
    return {
      edit,
      path: analyzer.analyzePath(location.path, access, location.shortPath),
      destination: destination && analyzer.analyzePath(destination.path, "write", destination.shortPath),
      linkTargets: [
        edit.isMoveTarget ? undefined : findLinkTarget(workspace, analyzer, location, access),
        destination && findLinkTarget(workspace, analyzer, destination, "write"),
      ].filter((target) => target !== undefined),
      comparison: problem ? undefined : compareEdit(analyzer, edit, timer),
      fragment: problem && analyzeChangeLines(analyzer, edit.changes[0]!),
      isShareable: edit.before.kind === "missing" || isProjectFile(workspace, location.realPath),
    };
  });
  return {
    subject: { kind: "edits", edits },
    createdPaths: recordOperations(context, plan),
    unnamedValues: classifyUnnamedValues(edits),
  };
}

function findLinkTarget(
  workspace: RequestWorkspace,
  analyzer: TextAnalyzer,
  { path, realPath, entryPath, isLinked }: FileLocation,
  access: "write" | "delete",
): LinkTarget | undefined {
  const findRisks = (target: string): Finding[] => analyzer.findPathRisks(target, access);
  const affectedPath = access === "delete" ? entryPath : realPath;
  if (realPath === undefined || affectedPath === undefined)
    return { isLinked, findings: listPossibleTargets(workspace, path).flatMap(findRisks) };
  const findings = findRisks(affectedPath);
  const joinTypes = (risks: Finding[]): string => risks.map(({ type }) => type).join();
  // A link above the working directory matters only if it changes the findings.
  const changesFindings = joinTypes(findings) !== joinTypes(findRisks(path));
  if (!isLinked && !changesFindings) return undefined;
  return { name: analyzer.analyzeText(realPath), isLinked, findings: changesFindings ? findings : [] };
}

/** Records each of `edits` on the overlay that the earlier ones leave. Returns the real paths that they create. */
function recordOperations(context: WalkContext, edits: FileEdit[]): string[] {
  const createdPaths = new Set<string>();
  for (const [index, edit] of edits.entries()) {
    if (edit.isMoveTarget) continue;
    const { location, destination, before, after, problem, isOverwrite } = edit;
    const path = isDeletion(edit) ? location.entryPath : location.realPath;
    const access = getAccess(edit);
    if (path !== undefined) recordFileAccess(context, path, access, before.kind !== "opaque");
    // A move creates nothing, since its content may predate the session.
    if (path !== undefined && before.kind === "missing" && !problem) createdPaths.add(path);

    const replacedFile = edits[index + 1]?.isMoveTarget ? edits[index + 1] : undefined;
    if (destination?.realPath !== undefined) {
      const isDiffShown = replacedFile?.before.kind !== "opaque";
      recordFileAccess(context, destination.realPath, replacedFile ? "overwrite" : "write", isDiffShown);
    }
    if (path === undefined || problem) continue;
    if (destination?.realPath !== undefined) {
      context.recordChange(destination.realPath, { type: "move", source: path }, true);
      context.recordChange(location.entryPath ?? path, { type: "absent" }, true);
    } else if (access === "delete") context.recordChange(path, { type: "absent" }, true);
    else if (access === "overwrite" || (isOverwrite && before.kind === "missing"))
      context.recordChange(path, { type: "file", text: after }, true);
    else context.recordChange(path, { type: "edit", appendedText: undefined }, true);
  }
  return [...createdPaths];
}

function getAccess(edit: FileEdit): "write" | "overwrite" | "delete" {
  const { before, after, isOverwrite } = edit;
  if (before.kind === "missing") return "write";
  if (isDeletion(edit)) return "delete";
  return isOverwrite && !(before.kind === "text" && before.text === after) ? "overwrite" : "write";
}

function classifyUnnamedValues(edits: AssessedEdit[]): UnnamedValues {
  // The file may hold a secret's name, as when the agent has already applied the edit.
  const mayHoldSecret = ({ edit, comparison }: AssessedEdit): boolean =>
    comparison ? comparison.hasShortSecret : edit.before.kind !== "missing";
  return edits.some(mayHoldSecret) ? "any" : edits.some(({ comparison }) => !comparison) ? "unusual" : "none";
}

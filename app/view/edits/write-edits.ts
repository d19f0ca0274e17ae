import { formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import type { FileChange } from "../../protocol/request.ts";
import type { CardWriter } from "../card-writer.ts";
import { reportFileLoss } from "../consequences.ts";
import { isProjectFile } from "../../assessment/project-files.ts";
import { type FileEdit, planEdits } from "./apply/edit-plan.ts";
import { DiffBudget } from "./diff-budget.ts";
import { writeDiffRows } from "./diff-rows.ts";
import { compareFiles, type FileDiff } from "./file-diff.ts";
import { isDeletion, writeFileHeading, writeLineCounts, writeNotice } from "./file-heading.ts";
import { writeChange, writeChangeLines } from "./fragment-diff.ts";

/** Writes `changes` as diffs against the disk, or as they were sent if `writer` has no workspace. */
export function writeEdits(writer: CardWriter, changes: readonly FileChange[], agent?: string): void {
  // Without a working directory, the paths may denote the files of another machine.
  if (!writer.workspace || writer.pathContext.cwd === undefined) {
    writer.bareValues = "unusual";
    for (const change of changes) writeChange(writer, change);
    return;
  }
  const budget = new DiffBudget();
  const edits = planEdits(writer.workspace, changes, agent);
  const diffs = edits.map((edit) => compareEdit(edit, budget));
  writeTotals(writer, edits, diffs);
  for (const [index, edit] of edits.entries()) writeFileEdit(writer, edit, diffs[index], budget);
}

function compareEdit(
  { before, after = "", problem, isCell }: FileEdit,
  budget: DiffBudget,
): FileDiff | undefined {
  if (problem) return undefined;
  return { ...compareFiles(before.kind === "text" ? before.text : "", after, budget), isCell };
}

function writeTotals(writer: CardWriter, edits: FileEdit[], diffs: (FileDiff | undefined)[]): void {
  const fileCount = new Set(edits.map(({ location }) => location.entryPath ?? location.path)).size;
  const hasMismatch = edits.some(({ problem }) => problem?.isMismatch);
  if (fileCount > 1) {
    writeNotice(writer, formatDisplayText`${fileCount} files`);
    writeLineCounts(writer, {
      addedCount: diffs.reduce((sum, diff) => sum + (diff?.addedCount ?? 0), 0),
      removedCount: diffs.reduce((sum, diff) => sum + (diff?.removedCount ?? 0), 0),
    });
  }
  if (hasMismatch && edits.length > 1)
    writeNotice(
      writer,
      toDisplayText("A part of this request will not apply, so the agent may reject all of it."),
      "problem",
    );
}

function writeFileEdit(
  writer: CardWriter,
  edit: FileEdit,
  diff: FileDiff | undefined,
  budget: DiffBudget,
): void {
  const { location, destination, changes } = edit;
  writeFileHeading(writer, edit, diff);
  recordFileEffect(writer, edit);
  if (!diff) {
    // The file may hold a secret's name, as when the agent has already applied the edit.
    if (writer.bareValues !== "any") writer.bareValues = edit.before.kind === "missing" ? "unusual" : "any";
    return writeChangeLines(writer, changes[0]!);
  }
  const newLocation = destination ?? location;
  const subject = { oldLocation: location, newLocation, changes, isDeletion: edit.after === undefined };
  const isShareable = edit.before.kind === "missing" || isProjectFile(writer.workspace!, location.realPath);
  writer.writeFromDisk(isShareable ? "project-diff" : "private-file", () =>
    writeDiffRows(writer, diff, subject, budget),
  );
}

function recordFileEffect(writer: CardWriter, edit: FileEdit): void {
  const effect = getFileEffect(edit);
  if (effect?.operation === "create") writer.createdPaths.add(effect.path);
  else if (effect) reportFileLoss(writer, effect.path, effect.operation, edit.before.kind !== "opaque");
}

/** Returns what `edit` does to a file as a whole. A move creates nothing, since its content may predate the session. */
function getFileEffect(
  edit: FileEdit,
): { path: string; operation: "create" | "overwrite" | "delete" } | undefined {
  const { location, before, after, problem, isOverwrite } = edit;
  const path = isDeletion(edit) ? location.entryPath : location.realPath;
  if (path === undefined) return undefined;
  if (before.kind === "missing") return problem ? undefined : { path, operation: "create" };
  if (isDeletion(edit)) return { path, operation: "delete" };
  const keepsContent = before.kind === "text" && before.text === after;
  return isOverwrite && !keepsContent ? { path, operation: "overwrite" } : undefined;
}

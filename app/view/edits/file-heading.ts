import { assessPath } from "../../analysis/paths/path-rules.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import type { CardWriter } from "../card-writer.ts";
import type { FileEdit } from "./apply/edit-plan.ts";
import { type FileLocation, listPossibleTargets } from "./apply/file-location.ts";
import type { FileDiff } from "./file-diff.ts";
import { BYTE_ORDER_MARK } from "./line-endings.ts";

export function isDeletion({ changes, after, problem, isMoveTarget }: FileEdit): boolean {
  return problem ? changes[0]!.action === "delete" : after === undefined && !isMoveTarget;
}

/** Writes the heading of `edit` and the statements that its rows cannot show, and reports the findings of its paths. */
export function writeFileHeading(writer: CardWriter, edit: FileEdit, diff: FileDiff | undefined): void {
  const { location, destination, problem, matchCount, changes } = edit;
  const access = isDeletion(edit) ? "delete" : "write";
  writer.writeHeading(getVerb(edit));
  writer.writeInline(location.shortPath);
  writer.reportPath(location.path, access);
  if (destination) {
    writer.writeLabel(toDisplayText(" to "));
    writer.writeInline(destination.shortPath);
    writer.reportPath(destination.path, "write");
  }
  if (matchCount !== undefined)
    writer.writeLabel(
      matchCount === 1 ? toDisplayText(", 1 match") : formatDisplayText`, all ${matchCount} matches`,
    );
  else if (changes.some((change) => change.action === "replace" && change.replaceAll))
    writer.writeLabel(toDisplayText(", at every match"));
  if (diff) writeLineCounts(writer, diff);

  if (!edit.isMoveTarget) writeLinkTarget(writer, location, access);
  if (destination) writeLinkTarget(writer, destination, "write");
  if (problem) {
    const suffix = access === "delete" ? toDisplayText("") : toDisplayText(" This is what the agent sent.");
    writeNotice(
      writer,
      formatDisplayText`${problem.message}${suffix}`,
      problem.isMismatch ? "problem" : "notice",
    );
  }
  if (edit.isMoveTarget) writeNotice(writer, toDisplayText("The moved file replaces this existing file."));
  const omitsMark = changes.some(
    (change) => change.action === "write" && !change.content.startsWith(BYTE_ORDER_MARK),
  );
  if (omitsMark && edit.after?.startsWith(BYTE_ORDER_MARK))
    writeNotice(writer, toDisplayText("The agent keeps the file’s byte order mark."));
  if (diff) for (const notice of listNotices(edit, diff)) writeNotice(writer, notice);
}

export function writeLineCounts(
  writer: CardWriter,
  { addedCount, removedCount }: Pick<FileDiff, "addedCount" | "removedCount">,
): void {
  if (addedCount + removedCount === 0) return;
  writer.rows.addRun({ text: formatDisplayText` +${addedCount}`, role: "added-count" });
  writer.rows.addRun({ text: formatDisplayText` −${removedCount}`, role: "removed-count" });
}

export function writeNotice(
  writer: CardWriter,
  text: DisplayText,
  style: "notice" | "problem" = "notice",
): void {
  writer.rows.startRow({ style });
  writer.writeLabel(text);
}

function getVerb(edit: FileEdit): DisplayText {
  if (isDeletion(edit)) return toDisplayText("Delete ");
  if (edit.destination) return toDisplayText("Move ");
  if (edit.isCell) return toDisplayText("Edit a cell of ");
  if (edit.before.kind === "missing" && !edit.problem) return toDisplayText("Create ");
  return edit.isOverwrite ? toDisplayText("Overwrite ") : toDisplayText("Edit ");
}

function writeLinkTarget(writer: CardWriter, location: FileLocation, access: "write" | "delete"): void {
  const { path, realPath, entryPath, isLinked } = location;
  const affectedPath = access === "delete" ? entryPath : realPath;
  if (realPath === undefined || affectedPath === undefined) {
    for (const target of listPossibleTargets(writer.workspace!, path)) writer.reportPath(target, access);
    return;
  }
  const listFindingTypes = (candidate: string): string =>
    assessPath(candidate, access, writer.pathContext)
      .map(({ type }) => type)
      .join();
  // A link above the working directory matters only if it changes the assessment.
  const changesAssessment = listFindingTypes(affectedPath) !== listFindingTypes(path);
  if (!isLinked && !changesAssessment) return;
  writeNotice(
    writer,
    isLinked ? toDisplayText("Through a symbolic link, this is ") : toDisplayText("This is "),
  );
  writer.writeInline(realPath);
  if (changesAssessment) writer.reportPath(affectedPath, access);
}

function listNotices(edit: FileEdit, { oldText, newText, oldEnding, newEnding }: FileDiff): DisplayText[] {
  const { before, after, destination } = edit;
  if (before.kind === "opaque")
    return [
      after === undefined
        ? formatDisplayText`The file ${before.description}.`
        : formatDisplayText`The existing file ${before.description}, so what it loses is not shown.`,
    ];
  if (after === undefined) return oldText === "" ? [toDisplayText("The file is empty.")] : [];
  if (before.kind === "text" && oldText === newText)
    return [
      destination
        ? toDisplayText("The content does not change.")
        : toDisplayText("No change: the file already has this content."),
    ];
  if (newText === "") return [toDisplayText("The file will be empty.")];

  const notices: DisplayText[] = [];
  if (oldEnding === "CRLF" && newEnding === "LF")
    notices.push(toDisplayText("Every line ending changes from CRLF to LF."));
  if (oldEnding === "LF" && newEnding === "CRLF")
    notices.push(toDisplayText("Every line ending changes from LF to CRLF."));
  if (oldEnding === "none" && newEnding === "CRLF") notices.push(toDisplayText("Lines end in CRLF."));
  if (oldText.startsWith(BYTE_ORDER_MARK) && !newText.startsWith(BYTE_ORDER_MARK))
    notices.push(toDisplayText("The byte order mark is removed."));
  return notices;
}

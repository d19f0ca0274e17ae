import type { Immutable } from "../../assessment/assessment.ts";
import type { AssessedEdit } from "../../assessment/edits/assess-edits.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import type { CardWriter } from "../card-writer.ts";
import { type FileEdit, isDeletion } from "../../assessment/edits/edit-plan.ts";
import type { FileDiff } from "../../assessment/edits/file-diff.ts";
import { BYTE_ORDER_MARK } from "../../assessment/edits/line-endings.ts";

/** Writes the heading of an edit and the statements that its rows cannot show, and lists the findings of its paths. */
export function writeFileHeading(writer: CardWriter, assessed: Immutable<AssessedEdit>): void {
  const { edit, path, destination, linkTargets, comparison } = assessed;
  const { problem, matchCount, changes } = edit;
  const diff = comparison?.diff;
  writer.writeHeading(getVerb(edit));
  writer.writeInline(path.name);
  writer.listRowFindings(path.findings);
  if (destination) {
    writer.writeLabel(toDisplayText(" to "));
    writer.writeInline(destination.name);
    writer.listRowFindings(destination.findings);
  }
  if (matchCount !== undefined)
    writer.writeLabel(
      matchCount === 1 ? toDisplayText(", 1 match") : formatDisplayText`, all ${matchCount} matches`,
    );
  else if (changes.some((change) => change.action === "replace" && change.replaceAll))
    writer.writeLabel(toDisplayText(", at every match"));
  if (diff) writeLineCounts(writer, diff);

  for (const { name, isLinked, findings } of linkTargets) {
    if (name) {
      writeNotice(
        writer,
        isLinked ? toDisplayText("Through a symbolic link, this is ") : toDisplayText("This is "),
      );
      writer.writeInline(name);
    }
    writer.listRowFindings(findings);
  }
  if (problem) {
    const suffix = isDeletion(edit) ? toDisplayText("") : toDisplayText(" This is what the agent sent.");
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

function listNotices(edit: FileEdit, diff: FileDiff): DisplayText[] {
  const { oldText, newText } = diff;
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
  return newText === "" ? [toDisplayText("The file will be empty.")] : listEncodingNotices(diff);
}

/** Lists the changes to line endings and the byte order mark, which the rows do not show. */
export function listEncodingNotices({ oldText, newText, oldEnding, newEnding }: FileDiff): DisplayText[] {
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

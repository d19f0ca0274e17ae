import type { Immutable } from "../../assessment/assessment.ts";
import type { AssessedEdit } from "../../assessment/edits/assess-edits.ts";
import { formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import type { CardWriter } from "../card-writer.ts";
import { DiffBudget, writeDiffRows } from "./diff-rows.ts";
import { writeFileHeading, writeLineCounts, writeNotice } from "./file-heading.ts";
import { writeChangeLines } from "./fragment-diff.ts";

/** Writes each of `edits` as a diff against the disk, or as it was sent if it could not be compared. */
export function writeEdits(writer: CardWriter, edits: Immutable<AssessedEdit[]>): void {
  const budget = new DiffBudget();
  writeTotals(writer, edits);
  for (const assessed of edits) {
    const { edit, comparison, fragment, isShareable } = assessed;
    writeFileHeading(writer, assessed);
    if (!comparison) writeChangeLines(writer, edit.changes[0]!, fragment);
    else
      writer.writeFromDisk(isShareable ? "project-diff" : "private-file", () =>
        writeDiffRows(writer, edit, comparison, budget),
      );
  }
}

function writeTotals(writer: CardWriter, edits: Immutable<AssessedEdit[]>): void {
  const fileCount = new Set(edits.map(({ edit: { location } }) => location.entryPath ?? location.path)).size;
  const diffs = edits.flatMap(({ comparison }) => comparison?.diff ?? []);
  if (fileCount > 1) {
    writeNotice(writer, formatDisplayText`${fileCount} files`);
    writeLineCounts(writer, {
      addedCount: diffs.reduce((sum, { addedCount }) => sum + addedCount, 0),
      removedCount: diffs.reduce((sum, { removedCount }) => sum + removedCount, 0),
    });
  }
  if (edits.length > 1 && edits.some(({ edit }) => edit.problem?.isMismatch))
    writeNotice(
      writer,
      toDisplayText("A part of this request will not apply, so the agent may reject all of it."),
      "problem",
    );
}

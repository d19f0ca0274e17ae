// Displays an edit as the agent sent it, without the file on disk.
import type { Immutable } from "../../assessment/assessment.ts";
import type { DiffLine } from "../../assessment/edits/line-diff.ts";
import type { AssessedChange, Fragment } from "../../assessment/edits/sent-changes.ts";
import { type DisplayText, toDisplayText } from "../../display/display-text.ts";
import { applyReplacements } from "../../display/replacements.ts";
import type { TextAnalysis } from "../../inspect/text-analysis.ts";
import type { FileChange } from "../../protocol/request.ts";
import type { CardWriter } from "../card-writer.ts";
import { isConfigurationPath } from "./unnamed-values.ts";
import { findChangedValueLines, VALUE_CHANGED_NOTE } from "./value-changes.ts";

const HEADINGS = {
  write: toDisplayText("Write the whole of "),
  replace: toDisplayText("Edit "),
  patch: toDisplayText("Edit "),
  delete: toDisplayText("Delete "),
};

/** Writes the heading and the lines of a change. */
export function writeChange(
  writer: CardWriter,
  { change, path, destination, fragment }: Immutable<AssessedChange>,
): void {
  writer.writeHeading(HEADINGS[change.action]);
  writer.writeInline(path.name);
  writer.listRowFindings(path.findings);
  if (change.action === "replace" && change.replaceAll) writer.writeLabel(toDisplayText(", at every match"));
  if (destination) {
    writer.writeLabel(toDisplayText(", and move it to "));
    writer.writeInline(destination.name);
    writer.listRowFindings(destination.findings);
  }
  if (change.action === "write" && change.content === "")
    writer.writeLabel(toDisplayText(", leaving it empty"));
  writeChangeLines(writer, change, fragment);
}

export function writeChangeLines(
  writer: CardWriter,
  change: FileChange,
  fragment: Immutable<Fragment> | undefined,
): void {
  if (change.action === "replace" && change.before !== "")
    writer.sharedTranscript.startReplacement(isConfigurationPath(change.path));
  if (fragment) writeFragment(writer, fragment);
  const missingNewline = describeMissingNewline(change);
  if (missingNewline) {
    writer.rows.startRow({ style: "hunk" });
    writer.writeLabel(missingNewline);
  }
}

/** Returns a note if the rows of `change` would look the same with a final line break. */
function describeMissingNewline(change: FileChange): DisplayText | undefined {
  const lacksNewline = (text: string): boolean => text !== "" && !text.endsWith("\n");
  if (change.action === "write")
    return lacksNewline(change.content) ? toDisplayText("\\ No line break at the end") : undefined;
  if (change.action !== "replace" || lacksNewline(change.before) === lacksNewline(change.after))
    return undefined;
  return lacksNewline(change.after)
    ? toDisplayText("\\ No line break after the new text")
    : toDisplayText("\\ No line break after the old text");
}

export function writeFragment(writer: CardWriter, { lines, text }: Immutable<Fragment>): void {
  const changedValueLines = listChangedValueLines(lines, text);
  writer.writeLines(text, (index) => ({
    note: changedValueLines.has(index) ? VALUE_CHANGED_NOTE : undefined,
    style: lines[index]?.style,
    line: index + 1,
  }));
}

function listChangedValueLines(lines: readonly DiffLine[], { source, masks }: TextAnalysis): Set<number> {
  if (masks.length === 0) return new Set();
  const maskedLines = applyReplacements(source.text, masks).split("\n");
  return findChangedValueLines(lines, (index) => maskedLines[index]!);
}

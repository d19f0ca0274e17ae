// Lays out the change of a file between two checkpoints, with the rows of a card's diff.
import type { BriefComparison } from "../../assessment/edits/comparison.ts";
import type { NameChanges } from "../../assessment/edits/credential-names.ts";
import type { AssessedChange } from "../../assessment/edits/saved-changes.ts";
import {
  type DisplayText,
  formatDisplayText,
  joinDisplayText,
  toDisplayText,
} from "../../display/display-text.ts";
import { redactLine } from "../../display/redact.ts";
import { escapeLineBreaks, sanitizeText } from "../../display/sanitize.ts";
import { analyzeText, formatTextFinding } from "../../inspect/text-analysis.ts";
import type { Card } from "../../protocol/bridge.ts";
import type { FileChangeSummary } from "../../protocol/file-changes.ts";
import { formatCount } from "../../text/counts.ts";
import { CardWriter } from "../card-writer.ts";
import { formatFileMode } from "../labels.ts";
import type { PackedBlock } from "../row-buffer.ts";
import { DiffBudget, writeDiffRows } from "./diff-rows.ts";
import { listEncodingNotices, writeNotice } from "./file-heading.ts";
import { VALUE_CHANGED_NOTE } from "./value-changes.ts";

/** The rows of one file, as a card has them. They have no heading. */
export interface RenderedFileChange extends Pick<Card, "findings" | "blocks" | "firstBlock"> {
  summary: FileChangeSummary;
  laterBlocks: PackedBlock[];
  foldedBlocks: PackedBlock[];
}

export function summarizeFileChange(assessed: AssessedChange<BriefComparison>): FileChangeSummary {
  const { change, name, edit, comparison, dependencies = [] } = assessed;
  const { isCredentialFile } = change;
  const { addedCount = 0, removedCount = 0 } = (!isCredentialFile && comparison?.diff) || {};
  const problems = listProblems(assessed);
  return {
    addedCount,
    removedCount,
    findings: [name, ...(comparison ? [comparison.newSide] : [])]
      .flatMap((text) => text.findings.map((finding) => formatTextFinding(text, finding)))
      .flatMap(({ code, severity, message }) => (severity === "note" ? [] : { code, severity, message })),
    dependencies: dependencies.map((dependency) => ({
      // A name that is a URL may have a password.
      name: dependency.name.includes(":")
        ? redactLine(dependency.name, { knownValues: edit.knownValues })
        : escapeLineBreaks(sanitizeText(dependency.name)),
      version: redactLine(dependency.version, { knownValues: edit.knownValues }),
    })),
    isCredentialFile,
    problem: problems.length > 0 ? joinDisplayText(problems, " ") : undefined,
  };
}

export function renderFileChange(assessed: AssessedChange): RenderedFileChange {
  const { change, name, edit, comparison, nameChanges } = assessed;
  const summary = summarizeFileChange(assessed);
  const writer = new CardWriter();
  for (const finding of name.findings) writer.listFinding(finding, name);
  if (summary.problem) writeNotice(writer, summary.problem);
  writeMetadata(writer, assessed);
  if (comparison && !change.isCredentialFile) {
    for (const notice of listContentNotices(assessed)) writeNotice(writer, notice);
    writeDiffRows(writer, edit, comparison, new DiffBudget());
  } else if (comparison) {
    for (const finding of comparison.newSide.findings) writer.listFinding(finding, comparison.newSide);
    writeNameChanges(writer, nameChanges);
  }
  writer.listOverflow();
  writer.rows.flush();
  const { findings, foldedBlocks } = writer;
  const { blocks, firstBlock, laterBlocks } = writer.rows;
  return { summary, findings, blocks, firstBlock, laterBlocks, foldedBlocks };
}

/** Lists the sentences that say what was not compared. */
function listProblems({
  change,
  oldContent,
  newContent,
  comparison,
  dependencies,
}: AssessedChange<BriefComparison>): DisplayText[] {
  const problems = new Set<DisplayText>();
  if (change.isUncertain) problems.add(toDisplayText("It may have changed."));
  for (const version of [change.before, change.after])
    if (version.type === "unknown") problems.add(version.reason);
  if (newContent?.kind === "opaque")
    problems.add(formatDisplayText`Not compared: the file ${newContent.description}.`);
  else if (oldContent?.kind === "opaque")
    problems.add(formatDisplayText`Not compared: the earlier version ${oldContent.description}.`);
  if (comparison && !change.isCredentialFile && (oldContent?.kind ?? "opaque") === "opaque")
    problems.add(toDisplayText("All of its lines are shown as added."));
  if (!dependencies && problems.size === 0)
    problems.add(toDisplayText("New dependencies are not listed: a version of it could not be parsed."));
  return [...problems];
}

/** Writes what changed apart from the content. */
function writeMetadata(writer: CardWriter, { change, edit }: AssessedChange): void {
  const { before, after, renamedFrom, renamedTo } = change;
  const writePath = (label: DisplayText, path: string, knownValues?: readonly string[]): void => {
    writeNotice(writer, label);
    writer.writeInline(analyzeText(path, { knownValues }));
  };
  if (renamedFrom) writePath(toDisplayText("Renamed, with the same content, from "), renamedFrom);
  if (renamedTo) writePath(toDisplayText("Renamed, with the same content, to "), renamedTo);
  if (before.type === "link")
    writePath(toDisplayText("It was a symbolic link to "), before.target, edit.knownValues);
  if (after.type === "link")
    writePath(toDisplayText("It is now a symbolic link to "), after.target, edit.knownValues);
  if (after.type !== "file") return;
  if (before.type === "file" && before.mode !== after.mode)
    writeNotice(
      writer,
      formatDisplayText`The mode changes from ${formatFileMode(before.mode)} to ${formatFileMode(after.mode)}.`,
    );
  else if (before.type !== "file" && after.mode & 0o111)
    writeNotice(writer, formatDisplayText`It is executable, with mode ${formatFileMode(after.mode)}.`);
}

function listContentNotices({ edit, comparison }: AssessedChange): DisplayText[] {
  const { diff } = comparison!;
  if (edit.after === undefined) return diff.oldText === "" ? [toDisplayText("The file was empty.")] : [];
  return edit.after === "" ? [toDisplayText("The file is empty.")] : listEncodingNotices(diff);
}

function writeNameChanges(writer: CardWriter, changes: NameChanges | undefined): void {
  if (!changes)
    return writeNotice(writer, toDisplayText("This is a credential file, so its content is not shown."));
  const { added, removed, changed, withheldCount } = changes;
  writeNotice(writer, toDisplayText("This is a credential file, so only its names are shown."));
  for (const [names, style, note] of [
    [removed, "removed", toDisplayText("removed")],
    [added, "added", toDisplayText("added")],
    [changed, "context", VALUE_CHANGED_NOTE],
  ] as const)
    for (const name of names) {
      writer.rows.startRow({ style, note });
      writer.writeInline(analyzeText(name, {}));
    }
  if (withheldCount > 0) {
    const count = formatCount(withheldCount, "name") as DisplayText;
    writeNotice(writer, formatDisplayText`Not shown: ${count} that may be secret.`);
  } else if (added.length + removed.length + changed.length === 0)
    writeNotice(writer, toDisplayText("No name was found to differ."));
}

// Displays an edit as the agent sent it, without the file on disk.
import { type DisplayText, toDisplayText } from "../../display/display-text.ts";
import { applyReplacements } from "../../display/replacements.ts";
import { getContentFormat } from "../../inspect/content-format.ts";
import type { TextAnalysis } from "../../inspect/text-analysis.ts";
import type { FileChange } from "../../protocol/request.ts";
import type { Span } from "../../text/span.ts";
import type { TextFormat } from "../../text/text-format.ts";
import type { CardWriter } from "../card-writer.ts";
import { findAddedFindings } from "./added-findings.ts";
import { isConfigurationPath } from "./bare-values.ts";
import { compareLines, type DiffLine, splitLines } from "./line-diff.ts";
import { findChangedValueLines, VALUE_CHANGED_NOTE } from "./value-changes.ts";
import { findChangedWords, shiftSpans } from "./word-diff.ts";

const HEADINGS = {
  write: toDisplayText("Write the whole of "),
  replace: toDisplayText("Edit "),
  patch: toDisplayText("Edit "),
  delete: toDisplayText("Delete "),
};
const PATCH_STYLES: Record<string, DiffLine["style"]> = { "+": "added", "-": "removed", " ": "context" };
const CONTEXT_LINE_COUNT = 2;
/** A longer fragment gets no word marks, since comparing its words would delay the first paint. */
const MAX_MARKED_LINE_COUNT = 200;

/** Writes the heading and the lines of `change`. */
export function writeChange(writer: CardWriter, change: FileChange): void {
  writer.writeHeading(HEADINGS[change.action]);
  writer.writeInline(change.path);
  writer.reportPath(change.path, change.action === "delete" ? "delete" : "write");
  if (change.action === "replace" && change.replaceAll) writer.writeLabel(toDisplayText(", at every match"));
  if (change.action === "patch" && change.movedTo !== undefined) {
    writer.writeLabel(toDisplayText(", and move it to "));
    writer.writeInline(change.movedTo);
    writer.reportPath(change.movedTo, "write");
  }
  if (change.action === "write" && change.content === "")
    writer.writeLabel(toDisplayText(", leaving it empty"));
  writeChangeLines(writer, change);
}

export function writeChangeLines(writer: CardWriter, change: FileChange): void {
  const format = getContentFormat(change.path, change.action === "write" ? "whole" : "fragment");
  if (change.action === "replace" && change.before !== "")
    writer.sharedTranscript.startReplacement(isConfigurationPath(change.path));
  writeDiff(writer, listDiffLines(change), format);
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

/** Writes the lines that differ between `before` and `after`, with `CONTEXT_LINE_COUNT` lines around them. */
export function writeHunks(writer: CardWriter, before: string, after: string): void {
  const lines = compareLines(splitLines(before), splitLines(after));
  const isNearChange = (index: number): boolean =>
    lines
      .slice(Math.max(0, index - CONTEXT_LINE_COUNT), index + CONTEXT_LINE_COUNT + 1)
      .some(({ style }) => style !== "context");
  const skipped: DiffLine = { style: "hunk", text: "…\n" };
  const kept = lines.map((line, index) => (isNearChange(index) ? line : skipped));
  writeDiff(
    writer,
    kept.filter((line, index) => line !== kept[index - 1]),
  );
}

/** The lines are analyzed as one text, since a key or a run of blank lines spans several. */
function writeDiff(writer: CardWriter, lines: DiffLine[], format?: TextFormat): void {
  if (lines.length === 0) return;
  const texts = lines.map(({ text }) => (text.endsWith("\n") ? text : `${text}\n`));
  const textAnalysis = writer.analyzeText(texts.join(""), { format });
  const comparesWords = lines.length <= MAX_MARKED_LINE_COUNT || textAnalysis.anomalies.length > 0;
  const changedWords = findChangedWords(comparesWords ? lines : []);
  const changedSpans: Span[] = [];
  const addedSpans: Span[] = [];
  let offset = 0;
  for (const [index, { style }] of lines.entries()) {
    const end = offset + texts[index]!.length;
    const wordSpans = shiftSpans(changedWords.get(index), offset);
    for (const span of wordSpans ?? []) changedSpans.push(span);
    if (style !== "context" && style !== "removed")
      for (const span of wordSpans ?? [{ start: offset, end }]) addedSpans.push(span);
    offset = end;
  }
  const changedValueLines = listChangedValueLines(lines, textAnalysis);
  const findings = findAddedFindings(textAnalysis, addedSpans);
  writer.writeLines({ ...textAnalysis, findings, changedSpans }, (index) => ({
    note: changedValueLines.has(index) ? VALUE_CHANGED_NOTE : undefined,
    style: lines[index]?.style,
    line: index + 1,
  }));
}

function listChangedValueLines(lines: DiffLine[], { source, masks }: TextAnalysis): Set<number> {
  if (masks.length === 0) return new Set();
  const maskedLines = applyReplacements(source.text, masks).split("\n");
  return findChangedValueLines(lines, (index) => maskedLines[index]!);
}

function listDiffLines(change: FileChange): DiffLine[] {
  switch (change.action) {
    case "write":
      return splitLines(change.content).map((text) => ({ style: "added", text }));
    case "replace":
      return compareLines(splitLines(change.before), splitLines(change.after));
    case "patch":
      return splitLines(change.lines).map((text) => {
        const style = PATCH_STYLES[text[0]!];
        return style ? { style, text: text.slice(1) } : { style: "hunk", text };
      });
    case "delete":
      return [];
  }
}

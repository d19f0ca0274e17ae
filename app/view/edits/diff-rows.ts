import { isCredentialPath } from "../../analysis/paths/credential-files.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import type { TextAnalysis } from "../../inspect/text-analysis.ts";
import { highlightExcerpts } from "../../languages/highlighting/highlight-text.ts";
import type { FileChange } from "../../protocol/request.ts";
import { formatCount } from "../../text/counts.ts";
import type { Span } from "../../text/span.ts";
import type { CardWriter } from "../card-writer.ts";
import { findAddedFindings } from "./added-findings.ts";
import type { FileLocation } from "./apply/file-location.ts";
import type { DiffBudget } from "./diff-budget.ts";
import { DiffLineWriter } from "./diff-line-writer.ts";
import { type DiffSection, findEnclosingLine, splitIntoSections } from "./diff-sections.ts";
import { analyzeSide } from "./diff-side.ts";
import type { FileDiff, FileDiffLine } from "./file-diff.ts";

export interface DiffSubject {
  oldLocation: FileLocation;
  newLocation: FileLocation;
  changes: readonly FileChange[];
  isDeletion: boolean;
}

/** The number of lines that a fold holds next to each adjacent change. */
const MAX_EXPANDED_LINE_COUNT = 300;
/** The cost of a folded row apart from its text, in characters. */
const ROW_COST = 30;
/** A new text up to this length is colored as a whole, so that its folds have colors too. */
const MAX_FULLY_HIGHLIGHTED_LENGTH = 16 * 1024;

/** Writes the rows of `diff`: the changes with their context, and a fold for each run of other lines. */
export function writeDiffRows(
  writer: CardWriter,
  diff: FileDiff,
  subject: DiffSubject,
  budget: DiffBudget,
): void {
  const { lines } = diff;
  const sections = splitIntoSections(lines, subject.isDeletion);
  const visibleLines = sections.flatMap(({ start, end, isFolded }) =>
    isFolded ? [] : lines.slice(start, end),
  );
  // The new text comes first, since only the first secrets of a request are retained.
  const newAnalysis = prepareSide(writer, diff, subject, "added", visibleLines, budget);
  const oldAnalysis = prepareSide(writer, diff, subject, "removed", visibleLines, budget);
  newAnalysis.findings = findAddedFindings(newAnalysis, listAddedSpans(diff));
  const lineWriter = new DiffLineWriter(writer, diff, oldAnalysis, newAnalysis);
  for (const section of sections) {
    if (!section.isFolded) lineWriter.writeLines(section.start, section.end);
    else {
      writeFoldedSection(writer, lineWriter, lines, section, budget);
      const enclosingLine = findEnclosingLine(lines, section);
      if (!enclosingLine) continue;
      writer.rows.addRun({ text: toDisplayText(" · "), role: "separator" });
      lineWriter.writeTrimmedText(enclosingLine);
    }
  }
}

/** Analyzes and colors the text that holds the lines with `style`. */
function prepareSide(
  writer: CardWriter,
  diff: FileDiff,
  { oldLocation, newLocation, changes, isDeletion }: DiffSubject,
  style: "added" | "removed",
  visibleLines: FileDiffLine[],
  budget: DiffBudget,
): TextAnalysis {
  const isOld = style === "removed";
  const location = isOld ? oldLocation : newLocation;
  const path = diff.isCell ? "cell.py" : (location.realPath ?? location.path);
  const text = isOld ? (diff.removedCount > 0 ? diff.oldText : "") : diff.newText;
  const changedLines = diff.lines.filter((line) => line.style === style);
  const fragments = changes.flatMap((change) =>
    change.action === "replace" ? change[isOld ? "before" : "after"] : [],
  );
  const patches = changes.flatMap((change) => (change.action === "patch" ? change.lines : []));
  const textAnalysis = analyzeSide(writer, text, {
    path,
    isCredentialFile: [oldLocation, newLocation]
      .flatMap((candidate) => [candidate.path, candidate.realPath ?? ""])
      .some((candidate) => isCredentialPath(candidate.replaceAll("\\", "/"))),
    changedLines,
    quotedTexts: isOld ? [...fragments, ...patches] : undefined,
    fragments,
  });

  const excerpts =
    (!isOld || isDeletion) && text.length <= MAX_FULLY_HIGHLIGHTED_LENGTH
      ? [{ start: 0, end: text.length }]
      : visibleLines.filter((line) => (line.style === "removed") === isOld);
  const { tokens, parsedLength } = highlightExcerpts(path, text, excerpts, budget.highlightLength);
  budget.highlightLength -= parsedLength;
  return { ...textAnalysis, tokens, changedSpans: changedLines.flatMap((line) => line.changedWords ?? []) };
}

/** Lists the text that the edit adds. It includes a line break, unless the old text already ends lines in CRLF. */
function listAddedSpans({ lines, oldEnding }: FileDiff): Span[] {
  const lineBreakLength = oldEnding === "CRLF" || oldEnding === "mixed" ? 0 : 1;
  return lines.flatMap(({ style, start, end, changedWords }) =>
    style === "added" ? (changedWords ?? { start, end: end + lineBreakLength }) : [],
  );
}

/** Writes a fold with the lines of `section` that are nearest to a change and within `budget`. */
function writeFoldedSection(
  writer: CardWriter,
  lineWriter: DiffLineWriter,
  lines: readonly FileDiffLine[],
  { start, end }: DiffSection,
  budget: DiffBudget,
): void {
  const noun = lines[start]!.style === "removed" ? "more deleted line" : "unchanged line";
  const writeOmission = (lineCount: number): void => {
    writer.rows.startRow({ style: "notice" });
    writer.writeLabel(formatDisplayText`${formatCount(lineCount, noun) as DisplayText}, not shown`);
  };
  const reserveLine = (index: number): boolean => {
    const cost = lines[index]!.text.length + ROW_COST;
    if (cost > budget.foldedLength) return false;
    budget.foldedLength -= cost;
    return true;
  };
  let headEnd = start;
  let tailStart = end;
  if (end < lines.length)
    while (tailStart > Math.max(start, end - MAX_EXPANDED_LINE_COUNT) && reserveLine(tailStart - 1))
      tailStart--;
  if (start > 0 || end === lines.length)
    while (headEnd < Math.min(tailStart, start + MAX_EXPANDED_LINE_COUNT) && reserveLine(headEnd)) headEnd++;
  if (headEnd === start && tailStart === end) return writeOmission(end - start);
  writer.writeFold(formatCount(end - start, noun) as DisplayText, () => {
    lineWriter.writeLines(start, headEnd);
    if (headEnd < tailStart) writeOmission(tailStart - headEnd);
    lineWriter.writeLines(tailStart, end);
  });
}

import { type ComparedEdit, type Comparison, getSyntaxPath } from "../../assessment/edits/comparison.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import type { TextAnalysis } from "../../inspect/text-analysis.ts";
import { highlightExcerpts } from "../../languages/highlighting/highlight-text.ts";
import { formatCount } from "../../text/counts.ts";
import type { CardWriter } from "../card-writer.ts";
import { DiffLineWriter } from "./diff-line-writer.ts";
import { type DiffSection, findEnclosingLine, splitIntoSections } from "./diff-sections.ts";
import type { FileDiffLine } from "../../assessment/edits/file-diff.ts";

/** The limits that all files of one request share. */
export class DiffBudget {
  /** The number of characters that can still get syntax colors. */
  highlightLength = 128 * 1024;
  /** The number of characters that folds can still hold. */
  foldedLength = 192 * 1024;
}

/** The number of lines that a fold holds next to each adjacent change. */
const MAX_EXPANDED_LINE_COUNT = 300;
/** The cost of a folded row apart from its text, in characters. */
const ROW_COST = 30;
/** A new text up to this length is colored as a whole, so that its folds have colors too. */
const MAX_FULLY_HIGHLIGHTED_LENGTH = 16 * 1024;

/** Writes the rows of `comparison`: the changes with their context, and a fold for each run of other lines. */
export function writeDiffRows(
  writer: CardWriter,
  edit: ComparedEdit,
  comparison: Comparison,
  budget: DiffBudget,
): void {
  const { diff } = comparison;
  const { lines } = diff;
  const sections = splitIntoSections(lines, edit.after === undefined);
  const visibleLines = sections.flatMap(({ start, end, isFolded }) =>
    isFolded ? [] : lines.slice(start, end),
  );
  const newAnalysis = highlightSide(edit, comparison, "added", visibleLines, budget);
  const oldAnalysis = highlightSide(edit, comparison, "removed", visibleLines, budget);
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

/** Colors the text that holds the lines with `style`. */
function highlightSide(
  edit: ComparedEdit,
  { diff, oldSide, newSide }: Comparison,
  style: "added" | "removed",
  visibleLines: FileDiffLine[],
  budget: DiffBudget,
): TextAnalysis {
  const isOld = style === "removed";
  const textAnalysis = isOld ? oldSide : newSide;
  const { text } = textAnalysis.source;
  const path = getSyntaxPath(edit, style);
  const changedLines = diff.lines.filter((line) => line.style === style);
  const excerpts =
    (!isOld || edit.after === undefined) && text.length <= MAX_FULLY_HIGHLIGHTED_LENGTH
      ? [{ start: 0, end: text.length }]
      : visibleLines.filter((line) => (line.style === "removed") === isOld);
  const { tokens, parsedLength } = highlightExcerpts(path, text, excerpts, budget.highlightLength);
  budget.highlightLength -= parsedLength;
  return { ...textAnalysis, tokens, changedSpans: changedLines.flatMap((line) => line.changedWords ?? []) };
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

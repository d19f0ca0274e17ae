import { type DisplayText, formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import { formatFoldedLines } from "../../display/padding.ts";
import { iterateSpanSegments } from "../../display/replacements.ts";
import { alignToCodePoint } from "../../display/source.ts";
import type { TextAnalysis } from "../../inspect/text-analysis.ts";
import { formatCount } from "../../text/counts.ts";
import { mergeSpans, type Span } from "../../text/span.ts";
import type { CardWriter } from "../card-writer.ts";
import { createRunSplitter, type Highlight } from "../text-runs.ts";
import type { FileDiff, FileDiffLine } from "../../assessment/edits/file-diff.ts";
import { findChangedValueLines, VALUE_CHANGED_NOTE } from "./value-changes.ts";

const MIN_FOLDED_BLANK_LINE_COUNT = 4;
/** In a longer changed line, as of a minified file, only the text near the changed words is displayed. */
const MAX_WHOLE_LINE_LENGTH = 2000;
const CONTEXT_LENGTH = 120;
const MAX_UNDERLINE_LENGTH = 4000;

interface Side {
  textAnalysis: TextAnalysis;
  splitRuns: ReturnType<typeof createRunSplitter>;
}

/** Writes the lines of one file's diff as rows, and lists the findings of its new text. */
export class DiffLineWriter {
  readonly #writer: CardWriter;
  readonly #diff: FileDiff;
  readonly #oldSide: Side;
  readonly #newSide: Side;
  readonly #changedValueLines: Set<number>;
  /** The findings whose row has not been written yet. */
  #unlocatedFindings: Highlight[];

  constructor(writer: CardWriter, diff: FileDiff, oldAnalysis: TextAnalysis, newAnalysis: TextAnalysis) {
    this.#writer = writer;
    this.#diff = diff;
    this.#unlocatedFindings = newAnalysis.findings.flatMap((finding) => {
      const index = writer.listFinding(finding, newAnalysis);
      return index === undefined ? [] : { index, start: finding.start, end: finding.end };
    });
    const highlights = this.#unlocatedFindings.filter(
      ({ index, start, end }) =>
        writer.findings[index]!.severity !== "note" && end - start <= MAX_UNDERLINE_LENGTH,
    );
    this.#oldSide = { textAnalysis: oldAnalysis, splitRuns: createRunSplitter(oldAnalysis) };
    this.#newSide = { textAnalysis: newAnalysis, splitRuns: createRunSplitter(newAnalysis, highlights) };
    const maskedLines = newAnalysis.masks.length > 0 ? diff.lines : [];
    this.#changedValueLines = findChangedValueLines(maskedLines, (index) =>
      this.#getMaskedText(diff.lines[index]!),
    );
  }

  /** Writes the lines from index `start` up to `end`. */
  writeLines(start: number, end: number): void {
    const { lines } = this.#diff;
    for (let index = start; index < end; index++) {
      const line = lines[index]!;
      this.#startRow(line, this.#changedValueLines.has(index) ? VALUE_CHANGED_NOTE : undefined);
      let blankEnd = index;
      while (
        blankEnd < end &&
        lines[blankEnd]!.style === line.style &&
        /^[ \t]*\n$/.test(lines[blankEnd]!.text)
      )
        blankEnd++;
      if (blankEnd - index >= MIN_FOLDED_BLANK_LINE_COUNT) {
        this.#writer.rows.addRun({ text: formatFoldedLines(blankEnd - index), type: "gap" });
        index = blankEnd - 1;
      } else this.#writeLineText(line);
      if (line.style === "added") this.#locateFindings(line, lines[index]!.end + 1);
      if (line.style !== "context" && !line.text.endsWith("\n") && !this.#diff.isCell) {
        this.#startRow({ ...line, style: "hunk", oldNumber: 0, newNumber: 0 });
        this.#writer.writeLabel(toDisplayText("\\ No newline at end of file"));
      }
    }
  }

  /** Appends the text of `line` to the current row, without its indentation. */
  writeTrimmedText(line: FileDiffLine): void {
    this.#writeSpan(this.#getSide(line), { start: line.start + line.text.search(/\S/), end: line.end });
  }

  #getSide({ style }: FileDiffLine): Side {
    return style === "removed" ? this.#oldSide : this.#newSide;
  }

  #getMaskedText(line: FileDiffLine): string {
    const { source, masks } = this.#getSide(line).textAnalysis;
    return Array.from(iterateSpanSegments(source.text, masks, line), ({ text }) => text).join("");
  }

  #startRow({ style, oldNumber, newNumber }: FileDiffLine, note?: DisplayText): void {
    const { lines, addedCount, removedCount } = this.#diff;
    const hasOneSide = addedCount === lines.length || removedCount === lines.length;
    const line = newNumber || oldNumber;
    const columns = hasOneSide ? [line] : [oldNumber, newNumber];
    const digitCount = Math.max(2, String(lines.length - Math.min(addedCount, removedCount)).length);
    this.#writer.rows.startRow({ style, line: line || undefined, note, gutter: { columns, digitCount } });
  }

  #writeLineText(line: FileDiffLine): void {
    const side = this.#getSide(line);
    let offset = line.start;
    const writeOmission = (end: number): void => {
      if (end <= offset) return;
      const count = formatCount(end - offset, "unchanged character") as DisplayText;
      this.#writer.rows.addRun({ text: formatDisplayText`⟨${count}⟩`, type: "joiner" });
    };
    for (const span of listDisplayedSpans(side.textAnalysis, line)) {
      writeOmission(span.start);
      offset = this.#writeSpan(side, { start: Math.max(offset, span.start), end: span.end });
    }
    writeOmission(line.end);
  }

  /** Returns the offset at which the last run ends. */
  #writeSpan({ textAnalysis, splitRuns }: Side, span: Span): number {
    let { end } = span;
    for (const positioned of splitRuns(span)) {
      this.#writer.writeRun(textAnalysis, positioned);
      end = positioned.end;
    }
    return end;
  }

  #locateFindings(line: FileDiffLine, end: number): void {
    this.#unlocatedFindings = this.#unlocatedFindings.filter(({ index, start }) => {
      if (start < end)
        this.#writer.findings[index]!.location = { ...this.#writer.rows.location, line: line.newNumber };
      return start >= end;
    });
  }
}

function listDisplayedSpans({ source }: TextAnalysis, line: FileDiffLine): Span[] {
  const { changedWords: words } = line;
  if (!words || line.end - line.start <= MAX_WHOLE_LINE_LENGTH) return [line];
  return mergeSpans(
    words.map(({ start, end }) => ({
      start: alignToCodePoint(source.text, Math.max(line.start, start - CONTEXT_LENGTH)),
      end: alignToCodePoint(source.text, Math.min(line.end, end + CONTEXT_LENGTH)),
    })),
  );
}

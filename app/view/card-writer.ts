import { type DisplayText, formatDisplayText, toDisplayText } from "../display/display-text.ts";
import { formatFinding } from "../display/format-finding.ts";
import { formatFoldedLines } from "../display/padding.ts";
import type { Finding } from "../findings/finding.ts";
import { formatTextFinding, type TextAnalysis } from "../inspect/text-analysis.ts";
import type { CardFinding, Row, TextRun } from "../protocol/bridge.ts";
import { type PackedBlock, RowBuffer } from "./row-buffer.ts";
import { type RowSource, SharedTranscript } from "./shared-transcript.ts";
import { getStoredText, type Highlight, type PositionedRun, splitTextRuns } from "./text-runs.ts";

/** The limit applies to each severity, so that many cautions cannot displace a danger. */
const MAX_FINDINGS = 20;
/** An underline longer than this would not help to locate a finding. */
const MAX_UNDERLINE_LENGTH = 4000;
const MAX_TRANSCRIPT_LENGTH = 64 * 1024;

export type LineTraits = (index: number) => Omit<Row, "runs">;

/** Writes analyzed texts to `rows`, and lists their findings with the row of each. */
export class CardWriter {
  readonly sharedTranscript = new SharedTranscript();
  /** The card's rows, or inside `writeFold` those of the fold. */
  rows: RowBuffer;
  readonly #cardRows: RowBuffer;
  readonly foldedBlocks: PackedBlock[] = [];
  readonly findings: CardFinding[] = [];
  readonly #isTextOnly: boolean;
  readonly #messages = new Set<string>();
  readonly #findingCounts = { note: 0, caution: 0, danger: 0 };
  readonly #ordinalsByMarker = new Map<DisplayText, Map<string, number>>();

  /** With `isTextOnly`, it keeps only the two transcripts. */
  constructor({ isTextOnly = false } = {}) {
    this.#isTextOnly = isTextOnly;
    this.rows = this.#cardRows = new RowBuffer(MAX_TRANSCRIPT_LENGTH, this.sharedTranscript, isTextOnly);
  }

  /** Returns the index of `finding`, or undefined if it is a duplicate or exceeds `MAX_FINDINGS`. */
  listFinding(finding: Finding, textAnalysis?: TextAnalysis): number | undefined {
    if (this.#isTextOnly) return undefined;
    const { code, severity, message } = textAnalysis
      ? formatTextFinding(textAnalysis, finding)
      : formatFinding(finding);
    if (this.#messages.has(message)) return undefined;
    const isNewCode = !this.findings.some((reported) => reported.code === code);
    this.#messages.add(message);
    this.#findingCounts[severity] += 1;
    if (this.#findingCounts[severity] > MAX_FINDINGS && !isNewCode) return undefined;
    return this.findings.push({ code, severity, message }) - 1;
  }

  /** Says how many findings exceeded `MAX_FINDINGS`. It is a lower bound, since the analysis has its own limit. */
  listOverflow(): void {
    for (const severity of ["danger", "caution", "note"] as const) {
      const reportedCount = this.findings.filter((finding) => finding.severity === severity).length;
      const omittedCount = this.#findingCounts[severity] - reportedCount;
      const message = formatDisplayText`And at least ${omittedCount} more like these.`;
      if (omittedCount > 0) this.findings.push({ code: "more", severity, message });
    }
  }

  /** Lists `findings` as those of the current row. */
  listRowFindings(findings: readonly Finding[]): void {
    for (const finding of findings) {
      const index = this.listFinding(finding);
      if (index !== undefined) this.findings[index]!.location = this.#getLocation();
    }
  }

  writeHeading(label: DisplayText): void {
    this.rows.startRow({ style: "heading" });
    this.writeLabel(label);
  }

  /** Writes one row with `label`, which the user can expand into the rows that `writeRows` writes. */
  writeFold(label: DisplayText, writeRows: () => void): void {
    const outerRows = this.rows;
    const fold = { firstBlock: 0, blockCount: 0 };
    const foldedRows = new RowBuffer(0);
    outerRows.startRow({ style: "hunk", fold });
    this.writeLabel(label);
    this.rows = foldedRows;
    writeRows();
    this.rows = outerRows;
    fold.firstBlock = this.foldedBlocks.length;
    fold.blockCount = this.foldedBlocks.push(...foldedRows.packAllBlocks()) - fold.firstBlock;
  }

  /** Calls `writeRows` for rows that come from the disk. `source` decides which of them a chat may get. */
  writeFromDisk(source: RowSource, writeRows: () => void): void {
    this.sharedTranscript.source = source;
    writeRows();
    this.sharedTranscript.source = "request";
  }

  /** Inside a fold, the location is that of the fold's own row. */
  #getLocation(): NonNullable<CardFinding["location"]> {
    return this.#cardRows.location;
  }

  /** Appends the app's own wording to the current row. */
  writeLabel(text: DisplayText): void {
    this.rows.addRun({ text, role: "label" });
  }

  /** Formats a short text that is displayed outside the rows. */
  formatField(textAnalysis: TextAnalysis): TextRun[] {
    for (const finding of textAnalysis.findings) this.listFinding(finding, textAnalysis);
    return Array.from(splitTextRuns(textAnalysis), ({ run }) => escapeLineBreak(run));
  }

  /** Appends a name or path to the current row. */
  writeInline(textAnalysis: TextAnalysis, role?: TextRun["role"]): void {
    this.#writeRuns(textAnalysis, (positioned) =>
      this.writeRun(textAnalysis, { ...positioned, run: { ...escapeLineBreak(positioned.run), role } }),
    );
  }

  /** Writes a row for each line. With `continuesRow`, the first line is appended to the current row. */
  writeLines(textAnalysis: TextAnalysis, getTraits: LineTraits, continuesRow = false): void {
    const { text } = textAnalysis.source;
    let lineIndex = 0;
    let lastFoldedIndex = 0;
    if (!continuesRow) this.rows.startRow(getTraits(0));
    const writeRun = (positioned: PositionedRun): void => {
      const { run, start } = positioned;
      if (run.blankLineCount) {
        lastFoldedIndex = lineIndex + run.blankLineCount - 1;
        this.#writeFoldedLines(run, getTraits, lineIndex, lastFoldedIndex);
      } else if (run.text !== "\n") this.writeRun(textAnalysis, positioned);
      else {
        if (!getTraits(lineIndex).style) this.rows.endLine();
        if (start === text.length - 1) return;
        lineIndex = ++lastFoldedIndex;
        this.rows.startRow(getTraits(lineIndex));
      }
    };
    // A diff has no line numbers.
    this.#writeRuns(textAnalysis, writeRun, () =>
      getTraits(lineIndex).style ? undefined : getTraits(lineIndex).line,
    );
  }

  /** Appends one run of `splitTextRuns` to the current row. */
  writeRun({ source, getStorageMasks }: TextAnalysis, positioned: PositionedRun): void {
    const { run, start, end } = positioned;
    const storedText = getStoredText(positioned, getStorageMasks());
    if (run.type === "secret") run.text = this.#getDistinctMarker(run.text, source.text.slice(start, end));
    this.rows.addRun(run, storedText);
  }

  /** Returns `marker`, with an ordinal if it already stands for another value, so that two values never look the same. */
  #getDistinctMarker(marker: DisplayText, value: string): DisplayText {
    const ordinals = this.#ordinalsByMarker.get(marker) ?? new Map<string, number>();
    this.#ordinalsByMarker.set(marker, ordinals);
    const ordinal = ordinals.get(value) ?? ordinals.size + 1;
    ordinals.set(value, ordinal);
    return ordinal === 1 ? marker : formatDisplayText`${marker.slice(0, -1) as DisplayText} #${ordinal}⟩`;
  }

  /** Blank lines that a diff removes are counted separately from those that it adds or keeps. */
  #writeFoldedLines(gap: TextRun, getTraits: LineTraits, firstIndex: number, lastIndex: number): void {
    for (let groupStart = firstIndex, index = firstIndex; index <= lastIndex; index++) {
      if (index < lastIndex && getTraits(index + 1).style === getTraits(groupStart).style) continue;
      if (groupStart > firstIndex) this.rows.startRow(getTraits(groupStart));
      this.rows.addRun({ ...gap, text: formatFoldedLines(index - groupStart + 1) });
      groupStart = index + 1;
    }
  }

  /** Lists the findings of `textAnalysis`, passes each run to `writeRun`, and records the row of each finding. */
  #writeRuns(
    textAnalysis: TextAnalysis,
    writeRun: (positioned: PositionedRun) => void,
    getLineNumber?: () => number | undefined,
  ): void {
    const unlocated: Highlight[] = [];
    for (const finding of textAnalysis.findings) {
      const index = this.listFinding(finding, textAnalysis);
      if (index !== undefined && finding.end > finding.start)
        unlocated.push({ index, start: finding.start, end: finding.end });
    }
    const highlights = unlocated.filter(
      ({ index, start, end }) =>
        this.findings[index]!.severity !== "note" && end - start <= MAX_UNDERLINE_LENGTH,
    );
    unlocated.sort((a, b) => b.start - a.start);
    const locateFindingsBefore = (offset: number): void => {
      while ((unlocated.at(-1)?.start ?? Infinity) < offset)
        this.findings[unlocated.pop()!.index]!.location = { ...this.#getLocation(), line: getLineNumber?.() };
    };
    for (const positioned of splitTextRuns(textAnalysis, highlights)) {
      locateFindingsBefore(positioned.start);
      writeRun(positioned);
    }
    locateFindingsBefore(Number.MAX_SAFE_INTEGER);
  }
}

/** In a name, a line break is displayed like a hidden character. */
function escapeLineBreak(run: TextRun): TextRun {
  return run.text === "\n"
    ? { text: toDisplayText("\\n"), type: "escape", name: toDisplayText("U+000A LINE FEED") }
    : run;
}

import type { Assessment } from "../assessment/assessment.ts";
import {
  type Definition,
  getLineNumber,
  getSourceLine,
  type Step,
} from "../assessment/scripts/definition.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "../display/display-text.ts";
import { isFlagged, sortBySeverity } from "../findings/codes.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { mergeSpans, type Span } from "../text/span.ts";
import type { CardWriter } from "./card-writer.ts";
import { extendToLines, sliceTextAnalysis } from "./text-slices.ts";

type AssessedScript = Assessment["scripts"][number];
type AssessedStep = AssessedScript["steps"][number];

/** A longer definition is folded, apart from the lines that have a caution or danger. */
const MAX_INLINE_LINES = 14;
const MAX_INLINE_LENGTH = 1200;
/** After this many rows, the remaining scripts that have no caution or danger share one fold. */
const MAX_INLINE_ROWS = 20;
const MAX_VISIBLE_RANGES = 20;
const MAX_RANGE_LENGTH = 400;

const KIND_LABELS: Record<Definition["kind"], DisplayText> = {
  script: toDisplayText("Script "),
  target: toDisplayText("Target "),
  recipe: toDisplayText("Recipe "),
  task: toDisplayText("Task "),
  file: toDisplayText("File "),
  expansion: toDisplayText("Run while reading "),
  arguments: toDisplayText("The arguments of "),
};

/** Writes each script under a heading that says what starts it. */
export function writeScriptRows(writer: CardWriter, scripts: Assessment["scripts"]): void {
  const deferredScripts: AssessedScript[] = [];
  let rowCount = 0;
  for (const analyzed of scripts) {
    const { steps, isShareable, isCredentialFile } = analyzed;
    const hasWarning = steps.some(({ textAnalysis }) =>
      textAnalysis.findings.some(({ severity }) => isFlagged(severity)),
    );
    if (rowCount >= MAX_INLINE_ROWS && !hasWarning) {
      deferredScripts.push(analyzed);
      continue;
    }
    const lineCount = steps.reduce((sum, { step }) => sum + countLines(step.text), 0);
    const length = steps.reduce((sum, { step }) => sum + step.text.length, 0);
    const isShort = lineCount <= MAX_INLINE_LINES && length <= MAX_INLINE_LENGTH && !isCredentialFile;
    writeScriptHeading(writer, analyzed);
    writer.writeFromDisk(isShareable ? "request" : "private-file", () => {
      if (isShort) for (const { step, textAnalysis } of steps) writeStep(writer, step, textAnalysis);
      else writeFoldedSteps(writer, steps);
    });
    rowCount += 1 + (isShort ? lineCount : 1);
  }
  if (deferredScripts.length === 0) return;
  writer.writeHeading(toDisplayText("Also started, with no warnings"));
  const label =
    deferredScripts.length === 1
      ? toDisplayText("1 more script")
      : formatDisplayText`${deferredScripts.length} more scripts`;
  writer.writeFold(label, () => {
    for (const analyzed of deferredScripts) {
      writeScriptHeading(writer, analyzed);
      for (const { step, textAnalysis } of analyzed.steps) writeStep(writer, step, textAnalysis);
    }
  });
}

function writeScriptHeading(writer: CardWriter, { script, names }: AssessedScript): void {
  const { kind, relation, isNewContent } = script;
  writer.writeHeading(KIND_LABELS[kind]);
  writer.writeInline(names.script);
  if (names.file) {
    writer.writeLabel(toDisplayText(" in "));
    writer.writeInline(names.file);
  }
  if (isNewContent) writer.writeLabel(toDisplayText(", as this command writes it"));
  if (!names.origin) return;
  writer.writeLabel(
    relation ? formatDisplayText`, run ${toDisplayText(relation.order)} ` : toDisplayText(", started by "),
  );
  writer.writeInline(names.origin);
}

function writeStep(writer: CardWriter, { line, isOneLine }: Step, textAnalysis: TextAnalysis): void {
  writer.writeLines(textAnalysis, (index) => ({ line: isOneLine ? line : line + index }));
}

/** Writes the lines that have a caution or danger, with a fold for each run of lines between them. */
function writeFoldedSteps(writer: CardWriter, steps: AssessedScript["steps"]): void {
  let pending: AssessedStep[] = [];
  const flushFold = (): void => {
    const parts = pending;
    const lineCount = parts.reduce((sum, { textAnalysis }) => sum + countLines(textAnalysis.source.text), 0);
    const writeParts = (): void =>
      parts.forEach(({ step, textAnalysis }) => writeStep(writer, step, textAnalysis));
    pending = [];
    if (lineCount > 0)
      writer.writeFold(
        lineCount === 1 ? toDisplayText("1 line") : formatDisplayText`${lineCount} lines`,
        writeParts,
      );
  };
  for (const { step, textAnalysis } of steps) {
    const { text } = textAnalysis.source;
    const createPart = (span: Span): AssessedStep => {
      const findings = textAnalysis.findings.filter(
        ({ start }) => start >= span.start && (start < span.end || span.end === text.length),
      );
      return {
        step: { ...step, line: getSourceLine(step, span.start) },
        textAnalysis: sliceTextAnalysis(textAnalysis, span, findings),
      };
    };
    let offset = 0;
    for (const range of listVisibleRanges(textAnalysis)) {
      if (range.start > offset) pending.push(createPart({ start: offset, end: range.start }));
      flushFold();
      const part = createPart(range);
      writeStep(writer, part.step, part.textAnalysis);
      offset = range.end;
    }
    if (offset < text.length) pending.push(createPart({ start: offset, end: text.length }));
  }
  flushFold();
}

function listVisibleRanges(textAnalysis: TextAnalysis): Span[] {
  const warnings = sortBySeverity(
    textAnalysis.findings.filter(({ severity, start, end }) => isFlagged(severity) && end > start),
  );
  return mergeSpans(
    warnings
      .slice(0, MAX_VISIBLE_RANGES)
      .map(({ start, end }) =>
        extendToLines(textAnalysis, { start, end: Math.min(end, start + MAX_RANGE_LENGTH) }),
      ),
  );
}

function countLines(text: string): number {
  return getLineNumber(text, text.length - 1);
}

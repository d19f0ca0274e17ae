import { describeCharacterAt } from "../display/character-name.ts";
import { type DisplayText, formatDisplayText } from "../display/display-text.ts";
import { iterateSpanSegments, type Replacement } from "../display/replacements.ts";
import { alignToCodePoint } from "../display/source.ts";
import { SEVERITIES } from "../findings/codes.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { TextRun } from "../protocol/bridge.ts";
import { findFirstEndingAfter, overlapsAny, type Span } from "../text/span.ts";

/** A run, and the span of the source that it stands for. A line break is a run of its own. */
export interface PositionedRun extends Span {
  run: TextRun;
}

export interface Highlight extends Span {
  /** The index of a finding in the card. */
  index: number;
}

/** Longer than any word, and short enough that no row is slow to lay out. */
const MAX_RUN_LENGTH = 400;

/** Splits a text wherever its replacements, its syntax role, its changed words, its prose or the findings over it change. */
export function splitTextRuns(
  textAnalysis: TextAnalysis,
  highlights: readonly Highlight[] = [],
): Generator<PositionedRun> {
  return createRunSplitter(textAnalysis, highlights)({ start: 0, end: textAnalysis.source.text.length });
}

/** Returns `splitTextRuns` for one span at a time. A replacement that overlaps the span is returned whole. */
export function createRunSplitter(
  textAnalysis: TextAnalysis,
  highlights: readonly Highlight[] = [],
): (span: Span) => Generator<PositionedRun> {
  const { source, replacements, analysis, proseSpans = [] } = textAnalysis;
  const changedSpans = textAnalysis.changedSpans?.filter(({ start, end }) => start < end) ?? [];
  const tokens = textAnalysis.tokens ?? analysis?.tokens ?? [];
  const boundaries = [...highlights, ...changedSpans, ...proseSpans]
    .flatMap(({ start, end }) => [start, end])
    .sort((a, b) => a - b)
    .map((offset) => ({ start: offset, end: offset }));
  const seenNames = new Set<string>();
  const annotateRun = (run: TextRun, start: number, end: number): PositionedRun => {
    const overlapping = highlights.filter((span) => span.start < end && span.end > start);
    if (overlapping.length > 0) run.findings = overlapping.map(({ index }) => index);
    if (overlapsAny(changedSpans, { start, end })) run.changed = true;
    if (overlapsAny(proseSpans, { start, end })) run.isProse = true;
    return { run, start, end };
  };

  return function* (span) {
    for (const segment of iterateSpanSegments(source.text, replacements, span)) {
      if (segment.type !== "text") {
        const run = toReplacementRun(textAnalysis, segment);
        if (run.name && !seenNames.has(run.name)) run.first = true;
        if (run.name) seenNames.add(run.name);
        yield annotateRun(run, segment.start, segment.end);
        continue;
      }
      for (let start = segment.start, end; start < segment.end; start = end) {
        const boundary = boundaries[findFirstEndingAfter(boundaries, start)]?.end ?? Infinity;
        const token = tokens[findFirstEndingAfter(tokens, start)];
        const isInToken = token !== undefined && token.start <= start;
        const tokenBoundary = (isInToken ? token.end : token?.start) ?? Infinity;
        end = alignToCodePoint(source.text, Math.min(segment.end, boundary, tokenBoundary));
        const text = takeRunText(segment.text, start - segment.start, end - segment.start);
        end = start + text.length;
        yield annotateRun(isInToken ? { text, role: token.role } : { text }, start, end);
      }
    }
  };
}

/** Returns a line break, or the text before one. A run over `MAX_RUN_LENGTH` ends after a space if it has one. */
function takeRunText(text: DisplayText, start: number, end: number): DisplayText {
  let run = text.slice(start, Math.min(end, start + MAX_RUN_LENGTH));
  const lineBreakIndex = run.indexOf("\n");
  if (lineBreakIndex >= 0) run = run.slice(0, lineBreakIndex || 1);
  else if (start + run.length < end)
    run = run.slice(0, run.lastIndexOf(" ") + 1 || undefined).replace(/[\ud800-\udbff]$/, "");
  return run as DisplayText;
}

function toReplacementRun(
  { source, hidden }: TextAnalysis,
  { type, text, start, blankLineCount }: Replacement,
): TextRun {
  if (type === "gap" || type === "secret") return { text, type, blankLineCount };
  const { code, name } = describeCharacterAt(source, start);
  const kind = type === "escape" ? hidden[findFirstEndingAfter(hidden, start)]?.kind : undefined;
  return {
    text,
    type: kind && SEVERITIES[kind] === "note" ? "joiner" : type,
    name: formatDisplayText`${code} ${name}`,
    shapingCodePoint: kind === "joiner" ? source.text.codePointAt(start) : undefined,
  };
}

/** Returns the text of a run at the storage level. The marker of a mask goes with the run in which it starts. */
export function getStoredText(
  { run, start, end }: PositionedRun,
  masks: readonly Replacement[],
): DisplayText {
  let index = findFirstEndingAfter(masks, start);
  if ((masks[index]?.start ?? Infinity) >= end) return run.text;
  const isVerbatim = run.type === undefined;
  let text = "";
  let offset = start;
  for (let mask = masks[index]; mask && mask.start < end; mask = masks[++index]) {
    if (mask.start >= start)
      text += (isVerbatim ? run.text.slice(offset - start, mask.start - start) : "") + mask.text;
    offset = mask.end;
  }
  return (isVerbatim ? text + run.text.slice(offset - start) : text) as DisplayText;
}

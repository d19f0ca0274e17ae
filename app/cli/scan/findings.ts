import { describeCharacterAt } from "../../display/character-name.ts";
import {
  type DisplayText,
  joinDisplayText,
  toDisplayText,
  formatDisplayText,
} from "../../display/display-text.ts";
import { findTextAnomalies, type TextAnomaly, summarizeAnomalies } from "../../display/anomalies.ts";
import { formatFinding } from "../../display/format-finding.ts";
import { applyReplacements, type Replacement, overlayReplacements } from "../../display/replacements.ts";
import { countCharacters } from "../../display/preview.ts";
import { findHiddenContent } from "../../display/sanitize.ts";
import { findDisplayMasks } from "../../display/secrets/masks.ts";
import { type Source, alignToCodePoint } from "../../display/source.ts";
import { SEVERITIES, type Severity } from "../../findings/codes.ts";
import { findFirstEndingAfter, type Span } from "../../text/span.ts";

export interface ScanFinding {
  line: number;
  /** In code points, from 1. */
  column: number;
  codePoint: DisplayText;
  name: DisplayText;
  code: string;
  severity: Severity;
  message: DisplayText;
  /** The sanitized line, or of a long one the part around the finding. */
  text: DisplayText;
}

/** How much of its line is shown on each side of a finding. */
const CONTEXT_LENGTH = 120;

export function* scanSource(source: Source): Generator<ScanFinding> {
  const { text } = source;
  const hidden = findHiddenContent(source);
  // Plainsight's markers have no meaning in an editor, so a file may contain them.
  const anomalies = findTextAnomalies(source, hidden, "file")
    // The leading BOM is already stripped, so this is a second one.
    .map((anomaly): TextAnomaly =>
      anomaly.kind === "byte-order-mark" ? { ...anomaly, kind: "invisible-character" } : anomaly,
    )
    .filter(({ kind }) => SEVERITIES[kind] !== "note" && kind !== "typed-marker");
  if (anomalies.length === 0) return;
  const replacements = overlayReplacements(hidden, findDisplayMasks(text, hidden));

  const line = { number: 0, start: 0, end: -1 };
  let column = 1;
  let countedOffset = 0;
  for (const anomaly of joinTagRuns(anomalies.sort((a, b) => a.start - b.start))) {
    while (line.end < anomaly.start) {
      line.number++;
      line.start = line.end + 1;
      column = 1;
      countedOffset = line.start;
      const lineBreak = text.indexOf("\n", line.start);
      line.end = lineBreak < 0 ? text.length : lineBreak;
    }
    column += countCharacters(text.slice(countedOffset, anomaly.start));
    countedOffset = anomaly.start;
    const { code: codePoint, name } = describeCharacterAt(source, anomaly.start);
    const { code, severity, message } = formatFinding(summarizeAnomalies(text, [anomaly])[0]!);
    yield {
      line: line.number,
      column,
      codePoint,
      name,
      code,
      severity,
      message,
      text: buildExcerpt(text, replacements, line, anomaly),
    };
  }
}

function joinTagRuns(anomalies: TextAnomaly[]): TextAnomaly[] {
  const runs: TextAnomaly[] = [];
  for (const anomaly of anomalies) {
    const last = runs.at(-1);
    if (last?.kind === "smuggled-text" && anomaly.kind === last.kind && last.end === anomaly.start)
      last.end = anomaly.end;
    else runs.push(anomaly);
  }
  return runs;
}

function buildExcerpt(
  text: string,
  replacements: readonly Replacement[],
  line: Span,
  findingSpan: Span,
): DisplayText {
  const lineEnd = text[line.end - 1] === "\r" && findingSpan.end < line.end ? line.end - 1 : line.end;
  let start = alignToCodePoint(text, Math.max(line.start, findingSpan.start - CONTEXT_LENGTH));
  const isGap = replacements[findFirstEndingAfter(replacements, findingSpan.start)]?.type === "gap";
  const contextStart = isGap ? findingSpan.end : findingSpan.start;
  let end = alignToCodePoint(text, Math.min(lineEnd, contextStart + CONTEXT_LENGTH));
  const firstIndex = findFirstEndingAfter(replacements, start);
  let last = firstIndex;
  while ((replacements[last]?.start ?? Infinity) < Math.max(end, findingSpan.start + 1)) last++;
  const visibleReplacements = replacements.slice(firstIndex, last);
  start = Math.min(start, visibleReplacements[0]?.start ?? start);
  end = Math.max(end, visibleReplacements.at(-1)?.end ?? end);

  const shiftedReplacements = visibleReplacements.map((replacement) => ({
    ...replacement,
    start: replacement.start - start,
    end: replacement.end - start,
  }));
  const formatOmission = (count: number): DisplayText =>
    count > 0 ? formatDisplayText`⟨+${count} more chars⟩` : toDisplayText("");
  return joinDisplayText(
    [
      formatOmission(start - line.start),
      applyReplacements(text.slice(start, end), shiftedReplacements),
      formatOmission(lineEnd - end),
    ],
    "",
  );
}

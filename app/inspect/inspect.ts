import type { DisplayText } from "../display/display-text.ts";
import type { FormattedFinding } from "../display/format-finding.ts";
import { applyReplacements, type Replacement, iterateSegments } from "../display/replacements.ts";
import { countSourceBytes, type Input, type Source, alignToCodePoint } from "../display/source.ts";
import { getRisk, type Risk } from "../findings/codes.ts";
import { DEFAULT_LANGUAGE } from "../languages/registry.ts";
import { analyzeText, formatTextFinding, formatReference } from "./text-analysis.ts";

export interface Segment {
  type: "text" | Replacement["type"];
  text: DisplayText;
  /** The bytes of the input that it stands for. A string is measured as UTF-8. */
  start: number;
  end: number;
}

export interface Inspection {
  /** The flat display, with secrets masked. */
  text: DisplayText;
  segments: Segment[];
  /** Most severe first. Their offsets count bytes, as those of segments do. */
  findings: FormattedFinding[];
  risk: Risk;
  programs: DisplayText[];
}

export interface InspectOptions {
  /** Bash by default. Python, JavaScript, TypeScript, PowerShell, cmd and SQL are analysed too; any other is only displayed. */
  language?: string;
}

export function inspect(input: Input, { language }: InspectOptions = {}): Inspection {
  const textAnalysis = analyzeText(input, { language: language ?? DEFAULT_LANGUAGE });
  const { source, replacements, findings, analysis } = textAnalysis;
  let bytes = 0;
  const segments = Array.from(iterateSegments(source.text, replacements), ({ type, text, start, end }) => ({
    type,
    text,
    start: bytes,
    end: (bytes += countSourceBytes(source, start, end)),
  }));
  return {
    text: applyReplacements(source.text, replacements),
    segments,
    findings: convertOffsetsToBytes(
      source,
      findings.map((finding) => formatTextFinding(textAnalysis, finding)),
    ),
    risk: getRisk(findings),
    programs: [...new Set(analysis?.programs.map((program) => formatReference(textAnalysis, program)))],
  };
}

function convertOffsetsToBytes(source: Source, findings: FormattedFinding[]): FormattedFinding[] {
  const byteOffsets = new Map<number, number>();
  let previousOffset = 0;
  let bytes = 0;
  for (const offset of findings.flatMap(({ start, end }) => [start, end]).sort((a, b) => a - b)) {
    const alignedOffset = alignToCodePoint(source.text, offset);
    byteOffsets.set(offset, (bytes += countSourceBytes(source, previousOffset, alignedOffset)));
    previousOffset = alignedOffset;
  }
  return findings.map((finding) => ({
    ...finding,
    start: byteOffsets.get(finding.start)!,
    end: byteOffsets.get(finding.end)!,
  }));
}

import type { PathContext } from "../analysis/paths/path-normalization.ts";
import { findTextAnomalies, summarizeAnomalies, type TextAnomaly } from "../display/anomalies.ts";
import type { DisplayText } from "../display/display-text.ts";
import { isPlainAscii } from "../display/escapes.ts";
import { formatFinding, type FormattedFinding } from "../display/format-finding.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { redactLine } from "../display/redact.ts";
import {
  createReplacement,
  iterateSpanSegments,
  overlayReplacements,
  type Replacement,
} from "../display/replacements.ts";
import { findHiddenContent } from "../display/sanitize.ts";
import { EVALUATES_STRINGS } from "../display/secrets/display-values.ts";
import { findDisplayMasks, type MaskContext } from "../display/secrets/masks.ts";
import { MIN_REPEATED_LENGTH } from "../display/secrets/repeats.ts";
import { type Input, type Source, toSource } from "../display/source.ts";
import { sortBySeverity } from "../findings/codes.ts";
import { attachSpan, createFinding, type Finding } from "../findings/finding.ts";
import type { LanguageAnalyzer, NamedReference, ScriptAnalysis } from "../languages/analyzer.ts";
import { BASH_ANALYZER } from "../languages/bash/analyzer.ts";
import { createShellFormat } from "../languages/bash/masking-regions.ts";
import { getLanguageFormat } from "../languages/formats/formats.ts";
import { analyzeScript, findAnalyzer } from "../languages/registry.ts";
import type { DecodedWord } from "../text/masking-regions.ts";
import { memoize } from "../text/memoize.ts";
import type { ProseRegion } from "../text/prose-region.ts";
import { findFirstEndingAfter, mergeNonEmptySpans, overlapsAny, type Span } from "../text/span.ts";
import type { SyntaxToken } from "../text/syntax-token.ts";
import { findAllStorageMasks } from "./storage.ts";

export interface AnalysisOptions extends MaskContext {
  /** The language of code that is about to run. Without it, the text is data in `format`, such as a file's content. */
  language?: string;
  pathContext?: PathContext;
  /** The text is a task or file that the request starts. */
  isFollowed?: boolean;
  /** The whole text is prose, such as a description. Ignored if `language` is set. */
  isProse?: boolean;
  /** Leaves secrets readable. The findings are the same as with masks. */
  reveal?: boolean;
}

/** The analysis of one text. Offsets are UTF-16 indexes into `source.text`. */
export interface TextAnalysis {
  source: Source;
  replacements: Replacement[];
  /** The display-level masks. */
  masks: Replacement[];
  /** Computes the storage-level masks, which cover `masks`. */
  getStorageMasks: () => Replacement[];
  /** The reason for each escape and gap, in order. */
  hidden: TextAnomaly[];
  /** `hidden`, followed by the anomalies that have no escape or gap. */
  anomalies: TextAnomaly[];
  /** Syntax colors that replace those of `analysis`, such as the result of `highlightText`. */
  tokens?: SyntaxToken[];
  /** The words that a diff marks as changed, sorted and disjoint. */
  changedSpans?: Span[];
  /** The literal text that is known to be prose, sorted and disjoint. */
  proseSpans?: Span[];
  findings: Finding[];
  analysis?: ScriptAnalysis;
}

/** Each known value costs a search. A quotation is truncated long before it could contain this many. */
const MAX_KNOWN_VALUES = 32;
const MAX_NAME_LENGTH = 200;
const WINDOWS_SHELLS = ["cmd", "powershell", "windows shell"];

export function analyzeText(input: Input, options: AnalysisOptions): TextAnalysis {
  const { language, pathContext, reveal } = options;
  const source = toSource(input);
  const { text } = source;
  const isCode = language !== undefined;
  const analyzer = isCode ? findAnalyzer(language) : undefined;
  const analysis = analyzer && analyzeScript(analyzer, text, pathContext);
  const hidden = findHiddenContent(source);
  const shellAnalysis = analyzer === BASH_ANALYZER ? analysis : undefined;
  const format = shellAnalysis
    ? createShellFormat(() => shellAnalysis)
    : isCode
      ? getLanguageFormat(language)
      : options.format;
  const maskContext = { ...options, format, declaredWords: listDeclaredWords(analyzer, analysis) };
  const executableSpans = mergeNonEmptySpans(analysis?.executableSpans ?? []);
  // Showing a marker that could be run is better than a danger for hiding it.
  const masks = findDisplayMasks(text, hidden, maskContext).filter(
    (mask) => !(options.isFollowed && overlapsAny(executableSpans, mask) && isMarkerToken(text, mask)),
  );
  const scriptContext = shellAnalysis && {
    regions: shellAnalysis,
    names: mergeNonEmptySpans([...shellAnalysis.programs, ...shellAnalysis.hosts]),
  };
  const proseRegions = listProseRegions(text, options, analysis);
  const anomalies = findTextAnomalies(
    source,
    hidden,
    scriptContext ?? (isCode ? "code" : "file"),
    proseRegions,
  );

  const findings = summarizeAnomalies(
    text,
    anomalies,
    analysis?.hosts.map((host) => host.name),
  );
  if (analysis) findings.push(...analysis.findings);
  else if (isCode) findings.push(createFinding("not-analysed"));
  const mayExecuteAnyMask =
    masks.length > 0 &&
    !analysis?.isParsed &&
    (shellAnalysis !== undefined || (isCode && EVALUATES_STRINGS.test(text)));
  const executableMask = masks.find((mask) => mayExecuteAnyMask || overlapsAny(executableSpans, mask));
  if (executableMask) findings.push(attachSpan(createFinding("masked-value-runs"), executableMask));

  const confusables = anomalies
    .slice(hidden.length)
    .filter(({ kind, start, end }) => kind !== "split-padding" && !overlapsAny(hidden, { start, end }))
    .map(({ start, end }) => createReplacement("lookalike", start, end, text.slice(start, end)));
  const replacements = overlayReplacements(overlayReplacements(confusables, hidden), reveal ? [] : masks);
  return {
    source,
    replacements,
    masks,
    getStorageMasks: memoize(() => findAllStorageMasks(text, hidden, masks, maskContext)),
    hidden: anomalies.slice(0, hidden.length),
    anomalies,
    proseSpans: mergeNonEmptySpans(proseRegions.flatMap(({ literals }) => literals)),
    findings: sortBySeverity(findings),
    analysis,
  };
}

/** Lists the secret arguments of the programs that a Windows shell script starts. */
function listDeclaredWords(analyzer?: LanguageAnalyzer, analysis?: ScriptAnalysis): DecodedWord[] {
  if (!analysis || !WINDOWS_SHELLS.includes(analyzer!.names[0]!)) return [];
  return analysis.listWords().filter(({ declaredSecret, name }) => declaredSecret ?? name);
}

function listProseRegions(
  text: string,
  { language, isProse }: AnalysisOptions,
  analysis?: ScriptAnalysis,
): ProseRegion[] {
  const fullSpan = { start: 0, end: text.length };
  if (language === undefined) return isProse ? [{ ...fullSpan, literals: [fullSpan], delimiters: "" }] : [];
  // An ASCII script is displayed the same with and without its prose regions.
  return isPlainAscii(text) ? [] : (analysis?.listProseRegions?.() ?? []);
}

/** Whether `mask` covers plain words under a name such as `MARKER_TOKEN`. No credential token has a space. */
function isMarkerToken(text: string, { start, end }: Span): boolean {
  return (
    /token ?= ?["']$/i.test(text.slice(Math.max(0, start - 10), start)) &&
    /^[a-z][a-z-]{0,40}(?: (?:[a-z-]{1,16}|v?\d{1,2})){1,9}$/.test(text.slice(start, end))
  );
}

/** Lists the first masked values that are long enough not to match other text by chance. */
export function listMaskedValues({ source, masks }: TextAnalysis): string[] {
  return masks
    .slice(0, MAX_KNOWN_VALUES)
    .map(({ start, end }) => source.text.slice(start, end))
    .filter((value) => value.length >= MIN_REPEATED_LENGTH);
}

/** Formats a program, path or host for a list. One that a substitution produces may contain a secret. */
export function formatReference(textAnalysis: TextAnalysis, reference: NamedReference): DisplayText {
  const { source, masks } = textAnalysis;
  const maskedValues = listMaskedValuesWithin(textAnalysis, reference);
  const readableText = Array.from(
    maskedValues.length > 0 ? iterateSpanSegments(source.text, masks, reference) : [],
    ({ type, text }) => (type === "text" ? text : "\n"),
  ).join("");
  // In `$(TOKEN=reboot)reboot`, the program's name equals the masked value, and is readable on the card.
  const knownValues = maskedValues.filter((value) => !readableText.includes(value));
  const name = redactLine(reference.name, { knownValues, masksOnlyKnownValues: true });
  return truncateDisplayText(name, MAX_NAME_LENGTH);
}

export function listMaskedValuesWithin({ source, masks }: TextAnalysis, { start, end }: Span): string[] {
  const firstIndex = findFirstEndingAfter(masks, start);
  return masks
    .slice(firstIndex, firstIndex + MAX_KNOWN_VALUES)
    .filter((mask) => mask.start < end)
    .map((mask) => source.text.slice(mask.start, mask.end));
}

/** Formats one of the findings of `textAnalysis` without quoting a masked value. */
export function formatTextFinding(textAnalysis: TextAnalysis, finding: Finding): FormattedFinding {
  const knownValues = [...listMaskedValues(textAnalysis), ...listMaskedValuesWithin(textAnalysis, finding)];
  return formatFinding(finding, knownValues);
}

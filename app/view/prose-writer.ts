import type { FindingType } from "../findings/catalog.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { mergeNonEmptySpans, overlapsAny, type Span } from "../text/span.ts";
import { CardWriter } from "./card-writer.ts";
import { parseMarkdownLayout } from "./markdown.ts";
import type { PositionedRun } from "./text-runs.ts";

/** Typographic spaces and joiners are the normal spelling of many languages. */
const ORTHOGRAPHY_TYPES: ReadonlySet<FindingType> = new Set(["lookalike-punctuation", "joiner"]);

/** A `CardWriter` that can also write the prose of a question or a plan. */
export class ProseWriter extends CardWriter {
  /** The spans that are not prose, of each text that has prose. */
  readonly #codeSpans = new WeakMap<TextAnalysis, Span[]>();

  /** Writes a row for each line of `text`, with every character visible. */
  writeMarkdown(text: string): void {
    const analyzed = this.analyzeText(text, {});
    const { lines, tokens, codeSpans } = parseMarkdownLayout(analyzed.source.text);
    const textAnalysis = { ...acceptOrthography(analyzed, codeSpans), tokens };
    this.#codeSpans.set(textAnalysis, codeSpans);
    this.writeLines(textAnalysis, (index) => lines[index] ?? { style: "paragraph" });
  }

  /** Writes `text` on one row. Typographic spaces stay marked, since two names may differ in nothing else. */
  writeName(text: string): void {
    const analyzed = this.analyzeText(text, {});
    const textAnalysis = { ...analyzed, findings: acceptOrthography(analyzed, []).findings };
    this.#codeSpans.set(textAnalysis, parseMarkdownLayout(analyzed.source.text).codeSpans);
    this.rows.startRow({ style: "paragraph" });
    this.writeInlineAnalysis(textAnalysis);
  }

  writeCodeBlock(text: string): void {
    this.writeLines(this.analyzeText(text, {}), () => ({ style: "code-block" }));
  }

  override writeRun(textAnalysis: TextAnalysis, positioned: PositionedRun): void {
    const codeSpans = this.#codeSpans.get(textAnalysis);
    if (codeSpans && !overlapsAny(codeSpans, positioned)) positioned.run.isProse = true;
    super.writeRun(textAnalysis, positioned);
  }
}

/** Returns `textAnalysis` without the findings of `ORTHOGRAPHY_TYPES`. Within `codeSpans`, their characters stay marked. */
function acceptOrthography(textAnalysis: TextAnalysis, codeSpans: Span[]): TextAnalysis {
  const { anomalies, findings, replacements } = textAnalysis;
  const acceptedSpans = mergeNonEmptySpans(
    anomalies.filter(
      (anomaly) => anomaly.kind === "lookalike-punctuation" && !overlapsAny(codeSpans, anomaly),
    ),
  );
  return {
    ...textAnalysis,
    findings: findings.filter(({ type }) => !ORTHOGRAPHY_TYPES.has(type)),
    replacements: replacements.filter(
      (replacement) => replacement.type !== "lookalike" || !overlapsAny(acceptedSpans, replacement),
    ),
  };
}

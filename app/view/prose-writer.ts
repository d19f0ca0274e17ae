import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { mergeNonEmptySpans, overlapsAny, type Span } from "../text/span.ts";
import { CardWriter } from "./card-writer.ts";
import { parseMarkdownLayout } from "./markdown.ts";
import type { PositionedRun } from "./text-runs.ts";

/** A `CardWriter` that can also write the prose of a question or a plan. */
export class ProseWriter extends CardWriter {
  /** The spans that are not prose, of each text that has prose. */
  readonly #codeSpans = new WeakMap<TextAnalysis, Span[]>();

  /** Writes a row for each line of `analyzed`, with every character visible. */
  writeMarkdown(analyzed: TextAnalysis): void {
    const { lines, tokens, codeSpans } = parseMarkdownLayout(analyzed.source.text);
    const textAnalysis = { ...acceptOrthography(analyzed, codeSpans), tokens };
    this.#codeSpans.set(textAnalysis, codeSpans);
    this.writeLines(textAnalysis, (index) => lines[index] ?? { style: "paragraph" });
  }

  /** Writes `textAnalysis` on one row. Typographic spaces stay marked, since two names may differ in nothing else. */
  writeName(textAnalysis: TextAnalysis): void {
    this.#codeSpans.set(textAnalysis, parseMarkdownLayout(textAnalysis.source.text).codeSpans);
    this.rows.startRow({ style: "paragraph" });
    this.writeInline(textAnalysis);
  }

  writeCodeBlock(textAnalysis: TextAnalysis): void {
    this.writeLines(textAnalysis, () => ({ style: "code-block" }));
  }

  override writeRun(textAnalysis: TextAnalysis, positioned: PositionedRun): void {
    const codeSpans = this.#codeSpans.get(textAnalysis);
    if (codeSpans && !overlapsAny(codeSpans, positioned)) positioned.run.isProse = true;
    super.writeRun(textAnalysis, positioned);
  }
}

/** Returns `textAnalysis` with its typographic punctuation unmarked, except within `codeSpans`. */
function acceptOrthography(textAnalysis: TextAnalysis, codeSpans: Span[]): TextAnalysis {
  const { anomalies, replacements } = textAnalysis;
  const acceptedSpans = mergeNonEmptySpans(
    anomalies.filter(
      (anomaly) => anomaly.kind === "lookalike-punctuation" && !overlapsAny(codeSpans, anomaly),
    ),
  );
  return {
    ...textAnalysis,
    replacements: replacements.filter(
      (replacement) => replacement.type !== "lookalike" || !overlapsAny(acceptedSpans, replacement),
    ),
  };
}

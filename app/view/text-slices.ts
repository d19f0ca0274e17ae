import type { Finding } from "../findings/finding.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { memoize } from "../text/memoize.ts";
import { findFirstEndingAfter, type Span } from "../text/span.ts";

/** Returns the part of `textAnalysis` in `span`, with `findings` as its findings. No replacement may cross its bounds. */
export function sliceTextAnalysis(
  textAnalysis: TextAnalysis,
  { start, end }: Span,
  findings: Finding[],
): TextAnalysis {
  const { source, replacements, masks, hidden, analysis, getStorageMasks } = textAnalysis;
  const shiftSpan = <Item extends Span>(item: Item): Item => ({
    ...item,
    start: Math.max(0, item.start - start),
    end: Math.max(0, Math.min(end, item.end) - start),
  });
  const sliceSpans = <Item extends Span>(items: readonly Item[]): Item[] =>
    items.filter((item) => item.start < end && item.end > start).map(shiftSpan);
  return {
    source: { ...source, text: source.text.slice(start, end) },
    replacements: sliceSpans(replacements),
    masks: sliceSpans(masks),
    getStorageMasks: memoize(() => sliceSpans(getStorageMasks())),
    hidden: sliceSpans(hidden),
    anomalies: sliceSpans(textAnalysis.anomalies),
    proseSpans: sliceSpans(textAnalysis.proseSpans ?? []),
    findings: findings.map(shiftSpan),
    analysis: analysis && { ...analysis, tokens: sliceSpans(analysis.tokens) },
  };
}

/** Extends `span` to whole lines, including their line breaks, and to every replacement that those lines touch. */
export function extendToLines({ source: { text }, replacements }: TextAnalysis, span: Span): Span {
  let { start, end } = span;
  for (;;) {
    start = start === 0 ? 0 : text.lastIndexOf("\n", start - 1) + 1;
    end = text.indexOf("\n", Math.max(start, end - 1)) + 1 || text.length;
    const crossesStart = replacements[findFirstEndingAfter(replacements, start - 1)];
    const crossesEnd = replacements[findFirstEndingAfter(replacements, end - 1)];
    if (crossesStart && crossesStart.start < start) start = crossesStart.start;
    else if (crossesEnd && crossesEnd.start < end && end < text.length) end = crossesEnd.end + 1;
    else return { start, end };
  }
}

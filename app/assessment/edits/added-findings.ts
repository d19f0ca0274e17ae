import { summarizeAnomalies } from "../../display/anomalies.ts";
import { sortBySeverity } from "../../findings/codes.ts";
import type { Finding } from "../../findings/finding.ts";
import type { TextAnalysis } from "../../inspect/text-analysis.ts";
import { overlapsAny, type Span } from "../../text/span.ts";

/** Returns the findings for the hidden content in `addedSpans`, which must be sorted and disjoint. */
export function findAddedFindings(
  { source, anomalies }: TextAnalysis,
  addedSpans: readonly Span[],
): Finding[] {
  const addedAnomalies = anomalies.filter((anomaly) => overlapsAny(addedSpans, anomaly));
  return sortBySeverity(summarizeAnomalies(source.text, addedAnomalies));
}

import type { FindingType } from "../findings/catalog.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { Question } from "../protocol/request.ts";
import type { TextAnalyzer } from "./text-analyzer.ts";

export interface AssessedPlan {
  text: TextAnalysis;
  path?: TextAnalysis;
}

/** An empty text is undefined. */
export interface AssessedQuestion extends Pick<Question, "isMultiple" | "allowsText"> {
  header?: TextAnalysis;
  text?: TextAnalysis;
  options: { label?: TextAnalysis; description?: TextAnalysis; preview?: TextAnalysis }[];
}

/** Typographic spaces and joiners are the normal spelling of many languages. */
const ORTHOGRAPHY_TYPES: ReadonlySet<FindingType> = new Set(["lookalike-punctuation", "joiner"]);

export function assessPlan(analyzer: TextAnalyzer, text: string, path: string | undefined): AssessedPlan {
  return { text: analyzeProse(analyzer, text), path: path ? analyzer.analyzeText(path) : undefined };
}

export function assessQuestion(analyzer: TextAnalyzer, question: Question): AssessedQuestion {
  const { header, text, options, isMultiple, allowsText } = question;
  const analyzeOptional = (prose: string | undefined): TextAnalysis | undefined =>
    prose ? analyzeProse(analyzer, prose) : undefined;
  return {
    header: analyzeOptional(header),
    text: analyzeOptional(text),
    options: options.map(({ label, description, preview }) => ({
      label: analyzeOptional(label),
      description: analyzeOptional(description),
      preview: preview ? analyzer.analyzeText(preview) : undefined,
    })),
    isMultiple,
    allowsText,
  };
}

function analyzeProse(analyzer: TextAnalyzer, text: string): TextAnalysis {
  const textAnalysis = analyzer.analyzeText(text);
  return {
    ...textAnalysis,
    findings: textAnalysis.findings.filter(({ type }) => !ORTHOGRAPHY_TYPES.has(type)),
  };
}

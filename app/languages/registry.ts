import type { PathContext } from "../analysis/paths/path-normalization.ts";
import { createFinding } from "../findings/finding.ts";
import { createUnparsedAnalysis, type LanguageAnalyzer, type ScriptAnalysis } from "./analyzer.ts";
import { BASH_ANALYZER } from "./bash/analyzer.ts";
import { CODE_ANALYZERS } from "./code-analyzer.ts";
import { getAnalyzedLanguage } from "../text/language-names.ts";
import { isStackOverflow } from "./stack-overflow.ts";

export const DEFAULT_LANGUAGE = "bash";

const ANALYZERS: readonly LanguageAnalyzer[] = [BASH_ANALYZER, ...CODE_ANALYZERS];

export function findAnalyzer(language: string): LanguageAnalyzer | undefined {
  const name = getAnalyzedLanguage(language) ?? language.toLowerCase();
  return ANALYZERS.find(({ names }) => names.includes(name));
}

export function isShellLanguage(language = DEFAULT_LANGUAGE): boolean {
  return findAnalyzer(language) === BASH_ANALYZER;
}

/** Runs `analyzer`. It never throws: a failure is a danger finding, since the request must still be shown. */
export function analyzeScript(
  analyzer: LanguageAnalyzer,
  text: string,
  pathContext: PathContext = {},
): ScriptAnalysis {
  try {
    return analyzer.analyze(text, pathContext);
  } catch (error) {
    if (isStackOverflow(error)) return createUnparsedAnalysis(text, createFinding("too-deep"));
    return { ...createUnparsedAnalysis(text, createFinding("analysis-failed")), error };
  }
}

import { createFinding } from "../findings/finding.ts";
import type { LanguageAnalyzer } from "./analyzer.ts";
import { analyzeGraph } from "./bash/analyzer.ts";
import { createTokenBuffer } from "./bash/tokens.ts";
import { buildDataFlowGraph } from "./bash/walk.ts";
import { ANALYZED_LANGUAGES } from "../text/language-names.ts";
import { walkCode } from "./code-readers.ts";

function createCodeAnalyzer(language: string): LanguageAnalyzer {
  return {
    names: [language],
    analyze(text, pathContext) {
      const tokenBuffer = createTokenBuffer(text.length);
      const graph = buildDataFlowGraph(text, {
        walkCode,
        recordToken: tokenBuffer.recordToken,
        language,
        scriptPath: pathContext.shellState?.sourcePath,
      });
      const analysis = analyzeGraph(graph, text, tokenBuffer.getTokens(), pathContext);
      // Values are not followed through objects or return values, so unknown code may be any literal in the text.
      const executableSpans = graph.code.runsUnknownCode
        ? [{ start: 0, end: text.length }]
        : analysis.executableSpans;
      return { ...analysis, executableSpans };
    },
  };
}

/** An agent on Windows does not say whether PowerShell or cmd runs its command, so the caution stays. */
const WINDOWS_SHELL_ANALYZER: LanguageAnalyzer = {
  names: ["windows shell"],
  analyze(text, pathContext) {
    const analysis = createCodeAnalyzer("powershell").analyze(text, pathContext);
    return { ...analysis, findings: [...analysis.findings, createFinding("unknown-shell")] };
  },
};

/** These only add findings, and never set `staticCommands`. */
export const CODE_ANALYZERS = [...ANALYZED_LANGUAGES.map(createCodeAnalyzer), WINDOWS_SHELL_ANALYZER];

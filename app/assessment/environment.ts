import { createFinding, type Finding } from "../findings/finding.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { BASH_ANALYZER } from "../languages/bash/analyzer.ts";
import { analyzeScript, DEFAULT_LANGUAGE } from "../languages/registry.ts";
import { quoteShellWord } from "../text/quoting.ts";
import { mergeNonEmptySpans, overlapsAny } from "../text/span.ts";
import type { TextAnalyzer } from "./text-analyzer.ts";

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

/**
 * Analyzes `env` as the script that would set it, so that it gets the same masks and findings as a command that sets
 * it. `command` is the request's text, if that is a shell script.
 */
export function assessEnvironment(
  analyzer: TextAnalyzer,
  env: Record<string, string> = {},
  command?: string,
): { text: TextAnalysis; findings: Finding[] } | undefined {
  if (Object.keys(env).length === 0) return undefined;
  const script = Object.entries(env)
    .map(
      ([name, value]) =>
        `export ${VARIABLE_NAME.test(name) ? name : quoteShellWord(name)}=${quoteShellWord(value)}`,
    )
    .join("\n");
  const text = analyzer.analyzeText(script, { language: DEFAULT_LANGUAGE });
  const findings = Object.keys(env).every((name) => VARIABLE_NAME.test(name))
    ? []
    : [createFinding("odd-variable")];
  if (command === undefined || text.masks.length === 0) return { text, findings };
  const combined = analyzeScript(BASH_ANALYZER, `${script}\n${command}`);
  const executableSpans = mergeNonEmptySpans(combined.executableSpans);
  if (text.masks.some((mask) => !combined.isParsed || overlapsAny(executableSpans, mask)))
    findings.push(createFinding("masked-value-runs"));
  return { text, findings };
}

import { findExecutableSpans } from "../../analysis/executable-spans.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { ShellWord, Target } from "../../analysis/graph/model.ts";
import { getEnclosingSpan } from "../../analysis/graph/shell-words.ts";
import type { PathContext } from "../../analysis/paths/path-normalization.ts";
import { findCodeRisks } from "../../analysis/risks/code.ts";
import { findCommandRisks } from "../../analysis/risks/commands.ts";
import { findEmptiedFiles } from "../../analysis/risks/emptied-files.ts";
import { findEnvironmentRisks } from "../../analysis/risks/environment.ts";
import { findExecutionRisks } from "../../analysis/risks/execution.ts";
import { findFileRisks } from "../../analysis/risks/files.ts";
import { findPunycodeHosts } from "../../analysis/risks/hosts.ts";
import { findPrintedSecrets } from "../../analysis/risks/printed-secrets.ts";
import { createFinding, type Finding, limitFindings } from "../../findings/finding.ts";
import { deduplicateSpans, mergeSpans } from "../../text/span.ts";
import type { SyntaxToken } from "../../text/syntax-token.ts";
import {
  createUnparsedAnalysis,
  type LanguageAnalyzer,
  type NamedReference,
  type ScriptAnalysis,
} from "../analyzer.ts";
import { walkCode } from "../code-readers.ts";
import { isTooLong } from "./limits.ts";
import { getMaskingRegions } from "./masking-regions.ts";
import { findProseRegions } from "./prose-regions.ts";
import { getStaticCommands } from "./static-commands.ts";
import { createTokenBuffer } from "./tokens.ts";
import { buildDataFlowGraph } from "./walk.ts";

const PROBLEM_FINDINGS = { syntax: "unparsed", depth: "too-deep" } as const;
const PSEUDO_DEVICE_PATTERN = /^\/dev\/(?:null|stdout|stderr|tty|fd\/\d+)$/;

export const BASH_ANALYZER: LanguageAnalyzer = { names: ["bash", "sh", "shell"], analyze: analyzeBashScript };

/** Returns the programs, file targets, hosts and findings of the bash script `text`. */
export function analyzeBashScript(text: string, pathContext: PathContext = {}): ScriptAnalysis {
  if (isTooLong(text)) return createUnparsedAnalysis(text, createFinding("too-long"));
  const tokenBuffer = createTokenBuffer(text.length);
  const graph = buildDataFlowGraph(text, {
    walkCode,
    recordToken: tokenBuffer.recordToken,
    shellState: pathContext.shellState,
  });
  const analysis = analyzeGraph(graph, text, tokenBuffer.getTokens(), pathContext);
  // Reading an agent's settings raises no warning, but neither smart mode nor a pattern rule may allow it.
  const isRuleEligible =
    analysis.isParsed && !analysis.findings.some(({ code }) => code === "agent-settings-read");
  const staticCommands = isRuleEligible && graph.root ? getStaticCommands(graph.root, text) : undefined;
  const listProseRegions = analysis.isParsed
    ? () => findProseRegions(graph, text, analysis.executableSpans)
    : undefined;
  return { ...analysis, staticCommands, listProseRegions };
}

/** Judges the effects in the `graph` of `text`, which may be in any language. */
export function analyzeGraph(
  graph: DataFlowGraph,
  text: string,
  tokens: SyntaxToken[],
  pathContext: PathContext,
): ScriptAnalysis {
  const regions = getMaskingRegions(graph, text);
  const commandFindings = findCommandRisks(graph);
  const findings = [
    ...findExecutionRisks(graph),
    ...commandFindings,
    ...findFileRisks(graph, pathContext),
    ...findEnvironmentRisks(graph),
    ...findEmptiedFiles(graph, pathContext),
    ...findPrintedSecrets(graph),
    ...findPunycodeHosts(graph),
    ...findCodeRisks(graph, pathContext),
    // This comes last because resolving variables for the other findings can also exhaust the budget.
    ...findParseProblems(graph),
  ];
  const isParsed = graph.problems.length === 0 && graph.code.isParsed;
  const listTargets = (access: Target["access"]): NamedReference[] =>
    toReferences(
      graph.targets
        .filter((target) => target.access === access && !PSEUDO_DEVICE_PATTERN.test(target.value.text))
        .map(({ value }) => value),
    );
  return {
    ...regions,
    graph,
    isParsed,
    programs: toReferences([...graph.invocations.map(({ program }) => program), ...graph.code.builtins]),
    writes: listTargets("write"),
    deletes: listTargets("delete"),
    hosts: listTargets("contact"),
    findings: limitFindings(deduplicateSpans(findings, ({ code }) => code)),
    tokens,
    executableSpans: findExecutableSpans(graph, commandFindings),
  };
}

function findParseProblems({ problems }: DataFlowGraph): Finding[] {
  return Object.entries(PROBLEM_FINDINGS).flatMap(([kind, type]) =>
    mergeSpans(problems.filter((problem) => problem.kind === kind)).map((span) => createFinding(type, span)),
  );
}

function toReferences(words: ShellWord[]): NamedReference[] {
  return deduplicateSpans(words, ({ text }) => text).map((word) => ({
    // The span includes the constants that the name is built from, so that their masks apply to it.
    ...getEnclosingSpan(word.fragments, word),
    name: word.text,
  }));
}

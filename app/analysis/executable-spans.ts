import type { FindingCode } from "../findings/codes.ts";
import type { Finding } from "../findings/finding.ts";
import { getAnalyzedLanguage } from "../text/language-names.ts";
import { mergeSpans, type Span } from "../text/span.ts";
import type { DataFlowGraph } from "./graph/data-flow-graph.ts";
import { findUpstreamNodes, getExpansionSources, getInputFlows } from "./graph/flows.ts";
import type { CodeExecution, FlowNode } from "./graph/model.ts";
import { isLoaderVariable } from "./risks/environment.ts";
import { mayExecuteCode } from "./risks/inline-code.ts";

/** Finding codes whose risk does not depend on the invocation's arguments. */
const UNTARGETED_CODES: readonly FindingCode[] = ["uploads", "privileges"];

/** Returns the spans that may be executed, or that name a file, a host or the target of one of `commandFindings`. */
export function findExecutableSpans(graph: DataFlowGraph, commandFindings: Finding[]): Span[] {
  const riskyInvocationStarts = new Set(
    commandFindings.filter(({ code }) => !UNTARGETED_CODES.includes(code)).map(({ start }) => start),
  );
  const sinks = [
    ...graph.evaluated,
    ...graph.executions.flatMap((execution) => getExecutableFlows(execution, graph)),
    ...graph.targets.flatMap(({ value }) => getExpansionSources(value)),
    ...graph.invocations.flatMap(({ name, start, args }) =>
      name === "cd" || riskyInvocationStarts.has(start) ? args.flatMap(getExpansionSources) : [],
    ),
    ...graph.assignments.filter(({ name }) => isLoaderVariable(name)).map(({ value }) => value),
  ];
  const spans: Span[] = [];
  for (const node of findUpstreamNodes(sinks))
    if (node.kind === "value")
      for (const fragment of node.fragments)
        if (fragment.kind !== "expansion" && fragment.end > fragment.start) spans.push(fragment);
  return mergeSpans(spans);
}

function getExecutableFlows(
  { code, via, language, texts, complete, executor }: CodeExecution,
  graph: DataFlowGraph,
): FlowNode[] {
  const isAnalyzed = getAnalyzedLanguage(language) !== undefined;
  // The reader has listed the literals that analyzed code executes.
  if (isAnalyzed && complete && !graph.code.runsUnknownCode && graph.code.isParsed)
    return texts.flatMap(getExpansionSources);
  if (isAnalyzed || (language !== "shell" && texts.some(({ text }) => mayExecuteCode(language, text)))) {
    if (texts.length === 0) return [code];
    // Code that can spawn processes may execute any of its inputs, and any variable that it names.
    const words = texts.flatMap(({ text }) => text.match(/\w+/g) ?? []);
    const variables = words.flatMap((word) => graph.variables.get(word) ?? []);
    return [code, ...variables, ...(executor ? [...executor.args, ...getInputFlows(executor)] : [])];
  }
  // A shell script argument has been parsed, so only its interpolated values are unknown.
  return via === "argument" && code.kind === "value" ? getExpansionSources(code) : [code];
}

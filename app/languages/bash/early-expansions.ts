// Finds variables that are expanded before the command that assigns them runs, as in `ssh host "D=/a; rm -r $D/*"`.
import { type DataFlowGraph, POSITIONAL_VARIABLE } from "../../analysis/graph/data-flow-graph.ts";
import type { FlowNode, ShellWord, Stream } from "../../analysis/graph/model.ts";

/** A parameter expansion that has no default value. */
const PARAMETER_PATTERN = /^\$(?:(\w+|[@*])$|\{(\w+|[@*])[}%#/])/;

export interface UnassignedExpansion {
  start: number;
  variable: Stream;
}

/** Lists the expansions in `words` whose variable has no value yet, or only one of `prefixValues` (`A=1 command`). */
export function listUnassignedExpansions(
  words: ShellWord[],
  graph: DataFlowGraph,
  prefixValues?: ReadonlySet<FlowNode>,
): UnassignedExpansion[] {
  const expansions: UnassignedExpansion[] = [];
  for (const { fragments, isStatic } of words)
    for (const { kind, text, start } of isStatic ? [] : fragments) {
      const match = kind === "expansion" ? PARAMETER_PATTERN.exec(text) : null;
      const variable = match && graph.getVariable(match[1] ?? match[2]!);
      if (variable && (variable.from.length === 0 || prefixValues?.has(variable.from[0]!)))
        expansions.push({ start, variable });
    }
  return expansions;
}

/**
 * Records each of `expansions` whose variable has been assigned since it was listed. A call of a shell function
 * assigns the positional parameters of the callee only, so `callsFunction` excludes those.
 */
export function recordEarlyExpansions(
  expansions: UnassignedExpansion[],
  graph: DataFlowGraph,
  callsFunction = false,
): void {
  for (const { start, variable } of expansions)
    if (variable.from.length > 0 && !(callsFunction && variable.variable === POSITIONAL_VARIABLE))
      graph.earlyExpansionStarts.add(start);
}

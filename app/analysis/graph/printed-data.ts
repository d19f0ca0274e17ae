// Finds the data that reaches the top-level script's standard output, and so the agent's transcript.
import { hasOption } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import type { DataFlowGraph } from "./data-flow-graph.ts";
import type { FlowNode, Invocation, WordFragment } from "./model.ts";

/** `${X:+set}`, `${#X}`, `${!X}`, a short slice such as `${X:0:4}` or `${X: -4}`, and `${X//?/x}`. */
const CONCEALING_EXPANSION_PATTERN =
  /^\$\{(?:[#!]|\w+(?::?\+(?![^]*\$)|:(?:\d*:(?:\d|1[0-2])| ?\(?-\d\)?)\}|\/\/\?\/))|^\$\(\(/;

/** Whether the value of the expansion `fragment` contains all or most of its variable. */
export function revealsVariable({ text }: WordFragment): boolean {
  return !CONCEALING_EXPANSION_PATTERN.test(text);
}

export interface OutputModel {
  /** Whether the output of `invocation` contains its standard input. */
  forwardsInput: (invocation: Invocation) => boolean;
  includesFiles: boolean;
}

/** Returns the nodes whose data is printed, according to `model`. */
export function findPrintedNodes(graph: DataFlowGraph, model: OutputModel): Set<FlowNode> {
  const listSources = (node: FlowNode): FlowNode[] => {
    if (node === graph.environment) return [];
    if (node.kind === "stream") return node.isRedirected && !model.includesFiles ? [] : node.from;
    if (node.kind === "value")
      return node.fragments.flatMap((fragment) =>
        fragment.expansionSource && revealsVariable(fragment) ? fragment.expansionSource : [],
      );
    if (hasBehavior(node, "prints-arguments")) return node.args;
    const shellFunction = graph.functions.get(node.program.text);
    if (shellFunction) return [shellFunction.output];
    return node.stdin && model.forwardsInput(node) ? [node.stdin] : [];
  };
  const printedNodes = new Set<FlowNode>([graph.output]);
  for (const node of printedNodes) for (const source of listSources(node)) printedNodes.add(source);
  return printedNodes;
}

/** Whether `invocation` is a filter that prints whole lines of its input, or a reversible encoding of them. */
export function isRevealingFilter(invocation: Invocation): boolean {
  const { name, args } = invocation;
  if (/^(?:e?grep|fgrep|rg)$/.test(name))
    return !hasOption(invocation, ["-q", "-c", "-l", "-o", "--quiet", "--count", "--only-matching"]);
  if (name === "head" || name === "tail") return !args.some(({ text }) => /^(?:-c|--bytes)/.test(text));
  return /^(?:cat|tee|sort|uniq|less|more|base64|xxd|od|hexdump|rev|jq|fold|nl)$/.test(name);
}

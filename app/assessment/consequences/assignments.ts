import type { SyntaxNode } from "unbash";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";

const DECLARATION_BUILTINS = ["export", "declare", "readonly"];

/** Whether the top-level script always assigns the variable `name` before it reaches the offset `position`. */
export function isAssignedBefore(graph: DataFlowGraph, name: string, position: number): boolean {
  if (graph.invocations.some((invocation) => invocation.name === "unset")) return false;
  // A value with an empty span is one that the script starts with.
  const [firstValue] = graph.variables.get(name)?.from ?? [];
  if (firstValue?.kind === "value" && firstValue.end === 0) return true;
  const assignsVariable = (node: SyntaxNode): boolean =>
    node.type === "Command" &&
    node.end <= position &&
    (node.name ? (DECLARATION_BUILTINS.includes(node.name.text) ? node.args : []) : node.prefix).some(
      (item) => item.type === "Assignment" && item.name === name,
    );
  return (graph.root?.commands ?? []).some(({ command, background }) => {
    if (background) return false;
    if (command.type !== "AndOr") return assignsVariable(command);
    const isInSameChain = position < command.end && command.operators.every((operator) => operator === "&&");
    return command.commands.slice(0, isInSameChain ? undefined : 1).some(assignsVariable);
  });
}

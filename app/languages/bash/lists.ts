// Walks the constructs that decide whether a command runs.
import type { AndOr, If, Statement, SyntaxNode } from "unbash";
import type { Scope } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation } from "../../analysis/graph/model.ts";

/** Walks `node`, and returns its invocation if it is a simple command. */
type NodeWalker = (node: SyntaxNode, scope: Scope) => Invocation | undefined;

const EXIT_COMMAND = /^(?:exit|return)$/;

export function walkStatement(
  { command, background }: Statement,
  scope: Scope,
  walkNode: NodeWalker,
): Invocation | undefined {
  const { flow } = scope.graph;
  if (background) return void flow.recordBlock("deferred", () => walkNode(command, scope));
  const invocation = walkNode(command, scope);
  // `set -e` is ignored in a condition, which may have called the enclosing function.
  if (invocation && flow.exitsOnError && flow.isAtTopLevel) flow.recordGuard(invocation, true);
  return invocation;
}

export function walkAndOr({ commands, operators }: AndOr, scope: Scope, walkNode: NodeWalker): void {
  const { flow } = scope.graph;
  let index = 1;
  const walkConjunction = (first: Invocation | undefined): void => {
    for (let previous = first; operators[index - 1] === "&&"; index++) {
      flow.recordGuard(previous);
      previous = walkNode(commands[index]!, scope);
    }
  };
  const first = walkNode(commands[0]!, scope);
  if (operators[0] === "&&") flow.recordBlock("sequence", () => walkConjunction(first));
  while (index < commands.length) {
    const alternative = commands[index++]!;
    flow.recordBlock("conditional", () => walkNode(alternative, scope));
    // In `a || b && c`, `c` can run although `a` failed or `b` was skipped.
    if (operators[index - 1] === "&&") flow.recordBlock("sequence", () => walkConjunction(undefined));
  }
  if (commands.length === 2 && operators[0] === "||" && exitsShell(commands[1]!))
    flow.recordGuard(first, true);
}

export function walkIf(node: If, scope: Scope, walkNode: NodeWalker): void {
  const { flow } = scope.graph;
  for (const branch of [node, ...node.elif])
    flow.recordBlock(branch === node ? "sequence" : "conditional", () => {
      flow.recordGuard(branch.clause.commands.map((statement) => walkNode(statement, scope)).at(-1));
      walkNode(branch.then, scope);
    });
  if (node.else) flow.recordBlock("conditional", () => walkNode(node.else!, scope));
}

function exitsShell(node: SyntaxNode | undefined): boolean {
  if (node?.type === "BraceGroup") return exitsShell(node.body.commands.at(-1)?.command);
  return node?.type === "Command" && EXIT_COMMAND.test(node.name?.text ?? "");
}

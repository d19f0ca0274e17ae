import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation } from "../../analysis/graph/model.ts";

/** Bounds the work for one step, which is repeated for every step of a list. */
const MAX_PRECEDING_COMMANDS = 64;
/** A loop or a function body may run again, after any later command. */
const SINGLE_RUN_NODE_TYPES = ["Command", "Pipeline", "Subshell", "BraceGroup"];

export interface PrecedingCommands {
  /** The simple commands that must have exited with status 0, in order. */
  succeeded: Invocation[];
  /** The command of the list that contains the offset. */
  current: { start: number; end: number; isSimple: boolean };
}

/** Returns undefined unless `offset` follows `&&` in a top-level list. */
export function findPrecedingCommands(graph: DataFlowGraph, offset: number): PrecedingCommands | undefined {
  const list = graph.root?.commands.find(({ end }) => end > offset)?.command;
  if (list?.type !== "AndOr") return undefined;
  const index = list.commands.findIndex(({ pos, end }) => pos <= offset && offset < end);
  const node = list.commands[index];
  if (!node || index > MAX_PRECEDING_COMMANDS || !SINGLE_RUN_NODE_TYPES.includes(node.type)) return undefined;
  // In `a || b && c`, `c` can run although `a` failed or `b` was skipped.
  const orIndex = list.operators.slice(0, index).lastIndexOf("||");
  const succeeded = list.commands
    .slice(orIndex < 0 ? 0 : orIndex + 2, index)
    .flatMap(({ type, pos }) =>
      type === "Command" ? (graph.invocations.find(({ start }) => start === pos) ?? []) : [],
    );
  const current = { start: node.pos, end: node.end, isSimple: node.type === "Command" };
  return succeeded.length > 0 ? { succeeded, current } : undefined;
}

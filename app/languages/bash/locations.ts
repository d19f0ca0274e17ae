import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import { getInnermostCommand } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";

/**
 * Call it before recording what `invocation` starts, and call the result afterwards. That marks the new commands and
 * targets with where they run, and undoes the `cd` of a child shell.
 */
export function enterLocation(invocation: Invocation, graph: DataFlowGraph): () => void {
  const { directoryChange } = graph;
  const invocationCount = graph.invocations.length;
  const targetCount = graph.targets.length;
  return () => {
    if (graph.invocations.length === invocationCount && graph.targets.length === targetCount) return;
    const isRemote =
      getInnermostCommand(invocation).wraps?.contactsRemoteHost ||
      hasBehavior(invocation, "runs-in-other-file-system");
    const isChildShell = invocation.spec?.interpreter !== undefined && invocation.name !== "source";
    if (isRemote || isChildShell) graph.directoryChange = directoryChange;
    if (!isRemote && !hasBehavior(invocation, "runs-in-other-directory")) return;
    for (const item of [...graph.invocations.slice(invocationCount), ...graph.targets.slice(targetCount)])
      item.location = isRemote ? "remote" : (item.location ?? "unknown-directory");
  };
}

import type { RequestWorkspace } from "../../workspace/disk.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import { followScripts } from "./follow-scripts.ts";

/**
 * Lists the programs that a package manager will not start, since a package script has the same name: `rimraf` in
 * `pnpm rimraf x`. Only the first command of `text` apart from `cd` qualifies, as any other may change the manifest.
 */
export function listShadowedLaunches(
  text: string,
  graph: DataFlowGraph,
  workspace: RequestWorkspace,
): Invocation[] {
  const [launcher, launched] = graph.invocations.filter(({ name }) => name !== "cd");
  if (launcher?.spec?.tasks?.format !== "package-json" || launched?.parent !== launcher) return [];
  const hasRedirection = graph.targets.some(({ access, invocation }) => access === "write" && !invocation);
  if (hasRedirection || !launcher.args.every(({ isStatic }) => isStatic)) return [];
  const { scripts } = followScripts(text, graph, workspace, () => undefined);
  const isShadowed = scripts.some(
    ({ kind, name, requestOffset }) =>
      kind === "script" && name === launched.program.text && requestOffset === launcher.start,
  );
  return isShadowed ? [launched] : [];
}

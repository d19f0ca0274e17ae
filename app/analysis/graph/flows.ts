import { hasBehavior } from "../../programs/conditions.ts";
import type { FlowNode, Invocation, ShellWord } from "./model.ts";

function getUpstreamNodes(node: FlowNode): FlowNode[] {
  if (node.kind === "stream") return node.from;
  if (node.kind === "value") return getExpansionSources(node);
  if (hasBehavior(node, "prints-response")) return [];
  return [...node.args, ...node.inputs, ...getInputFlows(node)];
}

export function getExpansionSources({ fragments }: ShellWord): FlowNode[] {
  return fragments.flatMap(({ expansionSource }) => expansionSource ?? []);
}

/** Returns an invocation's inputs other than its arguments. */
export function getInputFlows({ stdin, argumentSource }: Invocation): FlowNode[] {
  return [stdin, argumentSource].filter((flow) => flow !== undefined);
}

/** Returns `sinks` and every node whose data can reach one of them. */
export function findUpstreamNodes(sinks: Iterable<FlowNode>): Set<FlowNode> {
  const visited = new Set(sinks);
  for (const node of visited) for (const upstreamNode of getUpstreamNodes(node)) visited.add(upstreamNode);
  return visited;
}

/** Maps each tainted node upstream of `sinks` to the origin that `getOrigin` returned for its source. */
export function propagateTaint<Origin>(
  sinks: FlowNode[],
  getOrigin: (node: FlowNode) => Origin | undefined,
): Map<FlowNode, Origin> {
  const origins = new Map<FlowNode, Origin>();
  const downstream = new Map<FlowNode, FlowNode[]>();
  for (const node of findUpstreamNodes(sinks)) {
    const origin = getOrigin(node);
    if (origin !== undefined) origins.set(node, origin);
    for (const upstreamNode of getUpstreamNodes(node)) {
      if (!downstream.has(upstreamNode)) downstream.set(upstreamNode, []);
      downstream.get(upstreamNode)!.push(node);
    }
  }
  for (const [node, origin] of origins)
    for (const downstreamNode of downstream.get(node) ?? [])
      if (!origins.has(downstreamNode)) origins.set(downstreamNode, origin);
  return origins;
}

import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import { getOptionValues } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import { getInputFlows, propagateTaint } from "../graph/flows.ts";
import type { FlowNode, Invocation } from "../graph/model.ts";

/** Options whose value authenticates the request, so a credential in it is not exfiltration. */
const AUTHENTICATION_OPTIONS = ["-H", "--header", "-u", "--user", "--oauth2-bearer"];

/** Finds credentials that are sent over the network. `credentialReads` maps each reader to the path that it reads. */
export function findExfiltrationRisks(
  { invocations, sockets, targets, code }: DataFlowGraph,
  credentialReads: Map<FlowNode, string>,
): Finding[] {
  const invocationsWithHosts = new Set(
    targets.filter(({ access }) => access === "contact").map(({ invocation }) => invocation),
  );
  const senders = invocations.filter(
    (invocation) =>
      hasBehavior(invocation, "sends") ||
      (invocationsWithHosts.has(invocation) && hasBehavior(invocation, "sends-to-remote-path")),
  );
  const identifyCredential = (node: FlowNode): Finding | undefined => {
    if (
      node.kind === "stream"
        ? node.origin === "environment"
        : node.kind === "call" && hasBehavior(node, "prints-environment")
    )
      return createFinding("sends-environment");
    const subject = credentialReads.get(node.kind === "stream" && node.path ? node.path : node);
    return subject === undefined ? undefined : createFinding("sends-credentials", { subject });
  };
  const transmissions = [
    ...senders.map((invocation) => ({
      span: invocation,
      directFinding: identifyCredential(invocation),
      sentFlows: listSentFlows(invocation),
    })),
    ...sockets.map(({ path, output }) => ({ span: path, directFinding: undefined, sentFlows: [output] })),
    ...code.requests.map((request) => ({ ...request, directFinding: undefined })),
  ];
  const taints = propagateTaint(
    transmissions.flatMap(({ sentFlows }) => sentFlows),
    identifyCredential,
  );
  return transmissions.flatMap(({ span, directFinding, sentFlows }) => {
    const finding = directFinding ?? sentFlows.map((flow) => taints.get(flow)).find(Boolean);
    return finding ? attachSpan(finding, span) : [];
  });
}

function listSentFlows(invocation: Invocation): FlowNode[] {
  const authenticationEnds = new Set(
    getOptionValues(invocation, AUTHENTICATION_OPTIONS).map(({ end }) => end),
  );
  return [
    ...invocation.args.filter(({ end }) => !authenticationEnds.has(end)),
    ...invocation.inputs,
    ...getInputFlows(invocation),
  ];
}

import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { FlowNode, ShellWord, Stream } from "../graph/model.ts";

const LOOPBACK_SOCKET_PATTERN = /^\/dev\/(?:tcp|udp)\/(?:localhost|127(?:\.\d{1,3}){3}|::1|0\.0\.0\.0)\//i;
const SILENT_PROGRAMS = [":", "true", "exec", "echo", "printf", "cat"];
const MAX_DEPTH = 8;

export function findPunycodeHosts({ targets }: DataFlowGraph): Finding[] {
  return targets
    .filter(({ access, value }) => access === "contact" && /(?:^|\.)xn--/i.test(value.text))
    .map(({ value }) => attachSpan(createFinding("punycode-host", { subject: value.text }), value));
}

/** Whether the redirection to `path` only tests a loopback port, and sends it at most a line break. */
export function isLocalPortCheck(path: ShellWord, output: Stream): boolean {
  return LOOPBACK_SOCKET_PATTERN.test(path.text) && sendsNoData(output, 0);
}

function sendsNoData(node: FlowNode, depth: number): boolean {
  if (node.kind === "value" || depth > MAX_DEPTH) return false;
  if (node.kind === "stream") {
    if (node.path) return node.path.text === "/dev/null" || LOOPBACK_SOCKET_PATTERN.test(node.path.text);
    return node.from.length <= MAX_DEPTH && node.from.every((source) => sendsNoData(source, depth + 1));
  }
  return (
    SILENT_PROGRAMS.includes(node.name) &&
    node.args.every(({ text }) => /^(?:|-n|\\n|\/dev\/null)$/.test(text)) &&
    (node.name !== "cat" || !node.stdin || sendsNoData(node.stdin, depth + 1))
  );
}

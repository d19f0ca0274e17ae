import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { classifySecretName } from "../../text/secret-names.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import { findUpstreamNodes, getInputFlows } from "../graph/flows.ts";
import type { FlowNode, Invocation, ShellWord } from "../graph/model.ts";
import { findPrintedNodes, isRevealingFilter, revealsVariable } from "../graph/printed-data.ts";

const MAX_NAME_LENGTH = 100;
const MAX_PIPELINE_LENGTH = 8;
const MAX_ASSIGNMENT_COUNT = 8;
/** Names that end like a secret's, but hold a path or a published value. */
const NON_SECRET_VARIABLE_PATTERN =
  /PUBLIC|PUBLISHABLE|^GOOGLE_APPLICATION_CREDENTIALS$|^(?:HAS|IS|USE|SKIP|TESTS?|ALL)_(?:\w+_)?(?:PASS|AUTH)$|^(?:HAS|IS)_/i;
const SECRET_SEARCH_PATTERN = /key|token|secret|passw|credential/i;

/** Finds variables with a secret's name whose value is printed. */
export function findPrintedSecrets(graph: DataFlowGraph): Finding[] {
  const findings: Finding[] = [];
  for (const node of findPrintedNodes(graph, { forwardsInput: isRevealingFilter, includesFiles: false })) {
    if (node.kind === "value") findings.push(...findSecretExpansions(node, graph));
    if (node.kind !== "call") continue;
    for (const operand of hasBehavior(node, "prints-variables") ? node.operands : [])
      if (isSecretName(operand.text))
        findings.push(
          attachSpan(createFinding("prints-secret-variable", { subject: operand.text }), operand),
        );
    const pattern = findSecretSearch(node);
    if (pattern)
      findings.push(attachSpan(createFinding("prints-secret-variables", { subject: pattern.text }), pattern));
  }
  return findings;
}

function isSecretName(name: string): boolean {
  return (
    name.length <= MAX_NAME_LENGTH &&
    !NON_SECRET_VARIABLE_PATTERN.test(name) &&
    (classifySecretName(name)?.display === "any" || name === "SECRET")
  );
}

function findSecretExpansions(word: ShellWord, graph: DataFlowGraph): Finding[] {
  // In code, only an argument of `print` counts: a value computed from a secret, such as its length, is no secret.
  const namePattern = graph.code.printedWords.has(word) ? /^(?:\$\{?|\{\$(?:env:)?)(\w+)/ : /^\$\{?(\w+)/;
  return word.fragments.flatMap((fragment) => {
    const name = fragment.kind === "expansion" ? namePattern.exec(fragment.text)?.[1] : undefined;
    if (!name || !revealsVariable(fragment) || /^\$\{\w+:?\+/.test(fragment.text) || !isSecretName(name))
      return [];
    // A literal value is on the card already, and a lower-case `token` that the script assigns is usually a word.
    const sources = graph.variables.get(name)?.from.slice(0, MAX_ASSIGNMENT_COUNT) ?? [];
    const isLiteral = (source: FlowNode): boolean => source.kind === "value" && source.isStatic;
    if (sources.length > 0 && (name === "token" || sources.every(isLiteral))) return [];
    return attachSpan(createFinding("prints-secret-variable", { subject: name }), fragment);
  });
}

/** Returns the pattern in `env | grep TOKEN`. */
function findSecretSearch(search: Invocation): ShellWord | undefined {
  if (!/^(?:e?grep|rg)$/.test(search.name) || !isRevealingFilter(search) || search.options.has("-v"))
    return undefined;
  let node = search.stdin;
  for (let index = 0; node && index < MAX_PIPELINE_LENGTH; index++) {
    if (node.kind === "stream") node = node.from.at(-1);
    else if (node.kind !== "call") return undefined;
    else if (hasBehavior(node, "prints-environment"))
      return search.args.find(({ text }) => SECRET_SEARCH_PATTERN.test(text));
    else node = isRevealingFilter(node) ? node.stdin : undefined;
  }
  return undefined;
}

/**
 * Returns a function that lowers a `prints-credential` finding to a note if the credential is not printed, not
 * written to a file, and not sent to a host outside the program's `credentialDomains`.
 */
export function createCredentialFilter(
  graph: DataFlowGraph,
): (finding: Finding, invocation: Invocation) => Finding {
  let printedNodes: Set<FlowNode> | undefined;
  let sentNodes: Set<FlowNode> | undefined;
  const ownHostsBySpec = new Map<unknown, boolean>();
  return (finding, invocation) => {
    if (finding.type !== "prints-credential") return finding;
    const { spec, options } = invocation;
    printedNodes ??= findPrintedNodes(graph, {
      forwardsInput: (reader) => !isLogin(reader),
      includesFiles: true,
    });
    sentNodes ??= findUpstreamNodes(listSentFlows(graph));
    if (!ownHostsBySpec.has(spec))
      ownHostsBySpec.set(spec, contactsOnly(graph, spec?.credentialDomains ?? []));
    const isSentElsewhere = sentNodes.has(invocation) && !ownHostsBySpec.get(spec);
    // `security find-generic-password -g` prints to standard error.
    const isExposed = printedNodes.has(invocation) || isSentElsewhere || options.has("-g");
    return isExposed ? finding : createFinding("uses-credential");
  };
}

function isLogin({ args }: Invocation): boolean {
  return args.some(({ text }) => /^(?:login|--password-stdin|--with-token)$/.test(text));
}

function listSentFlows({ invocations, sockets, targets }: DataFlowGraph): FlowNode[] {
  const invocationsWithHosts = new Set(
    targets.filter(({ access }) => access === "contact").map(({ invocation }) => invocation),
  );
  return [
    ...sockets.map(({ output }) => output),
    ...invocations
      .filter((invocation) => hasBehavior(invocation, "sends") || invocationsWithHosts.has(invocation))
      .flatMap((invocation) => [...invocation.args, ...getInputFlows(invocation)]),
  ];
}

function contactsOnly({ targets }: DataFlowGraph, domains: readonly string[]): boolean {
  const hosts = targets.filter(({ access }) => access === "contact").map(({ value }) => value);
  return (
    hosts.length > 0 &&
    hosts.every(
      ({ text, isStatic }) => isStatic && domains.some((domain) => `.${text}`.endsWith(`.${domain}`)),
    )
  );
}

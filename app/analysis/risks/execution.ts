import type { FindingType } from "../../findings/catalog.ts";
import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import { getAnalyzedLanguage } from "../../text/language-names.ts";
import { hasBehavior, SUPPLIED_OPERAND } from "../../programs/conditions.ts";
import { getBaseName } from "../../text/paths.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import { getInputFlows, propagateTaint } from "../graph/flows.ts";
import type { CodeExecution, FlowNode, Invocation } from "../graph/model.ts";
import { blankExpansions, EXPANSION_PLACEHOLDER } from "../graph/shell-words.ts";
import { isLocalPortCheck } from "./hosts.ts";
import { classifyInlineCode, decodesData, evaluatesText, fetchesData } from "./inline-code.ts";

/** Returns the risks in code that is not statically known, or is not shell code. */
export function findExecutionRisks(graph: DataFlowGraph): Finding[] {
  const fetchingInvocations = new Set<FlowNode | undefined>(
    graph.executions
      .filter((execution) => isUnanalyzed(execution) && fetchesData(getCodeText(execution)))
      .map(({ executor }) => executor),
  );
  const sources = graph.executions.map(getUnknownSources);
  const networkTaints = propagateTaint(sources.flat(), (node) =>
    fetchingInvocations.has(node) ? "download-and-run" : classifyNetworkSource(node),
  );
  const decodingTaints = propagateTaint(sources.flat(), (node) =>
    (node.kind === "stream" && node.origin === "decoded") || (node.kind === "call" && isDecoder(node))
      ? ("decode-and-run" as const)
      : undefined,
  );
  const findings = graph.executions.flatMap((execution, index) => {
    const taint = sources[index]!.map((flow) => networkTaints.get(flow) ?? decodingTaints.get(flow)).find(
      Boolean,
    );
    const { language, code, via } = execution;
    const type =
      taint ?? (language === "shell" ? classifyShellExecution(execution) : classifyOtherExecution(execution));
    const programName = code.kind === "value" ? code.text : SUPPLIED_OPERAND;
    return type
      ? attachSpan(
          createFinding(type, { subject: via === "program" ? programName : language }),
          execution.span,
        )
      : [];
  });
  return [...findings, ...findSocketRisks(graph), ...findForkBombs(graph)];
}

function isUnanalyzed({ language }: CodeExecution): boolean {
  return language !== "shell" && !getAnalyzedLanguage(language);
}

function getCodeText({ texts }: CodeExecution): string {
  return texts.map(({ text }) => text).join("\n");
}

/** Returns the flows that supply the part of the code that is not in the text. */
function getUnknownSources(execution: CodeExecution): FlowNode[] {
  const { via, executor, complete, code } = execution;
  if (via === "program" && hasStaticBaseName(execution)) return [];
  const evaluatesInput = executor && isUnanalyzed(execution) && evaluatesText(getCodeText(execution));
  return [...(complete ? [] : [code]), ...(evaluatesInput ? getInputFlows(executor) : [])];
}

/** Whether only the program's directory is unknown, as in `$VENV/bin/python`. */
function hasStaticBaseName({ code }: CodeExecution): boolean {
  if (code.kind !== "value" || !code.text.includes("/")) return false;
  const name = getBaseName(blankExpansions(code));
  return !name.includes(EXPANSION_PLACEHOLDER) && !/[*?[{]/.test(name) && !code.text.includes("IFS");
}

function classifyNetworkSource(node: FlowNode): FindingType | undefined {
  if (node.kind === "stream" && node.origin === "network") return "download-and-run";
  if (node.kind === "stream")
    return /^\/dev\/(?:tcp|udp)\//.test(node.path?.text ?? "") ? "remote-shell" : undefined;
  if (node.kind !== "call") return undefined;
  if (hasBehavior(node, "opens-socket")) return "remote-shell";
  return hasBehavior(node, "downloads") ? "download-and-run" : undefined;
}

function isDecoder(invocation: Invocation): boolean {
  const takesCode =
    invocation.spec?.interpreter?.codeOptions !== undefined && !getAnalyzedLanguage(invocation.name);
  return (
    hasBehavior(invocation, "decodes") || (takesCode && invocation.args.some(({ text }) => decodesData(text)))
  );
}

function classifyShellExecution(execution: CodeExecution): FindingType | undefined {
  const { code, via, texts, complete, executor } = execution;
  const isStatic = complete && texts.every((text) => text.isStatic);
  if (via === "program") {
    if (code.kind === "value" && /\$\{?IFS/.test(code.text)) return "disguised-program";
    return hasStaticBaseName(execution) || isStatic ? "variable-program" : "unknown-program";
  }
  if (via === "pasted") return "variable-code";
  if (via === "file" || isStatic) return undefined;
  if (!complete) return "unknown-code";
  return executor?.name === "eval" ? "evaluates-variables" : "variable-code";
}

function classifyOtherExecution(execution: CodeExecution): FindingType | undefined {
  const { language, via, complete, texts } = execution;
  if (texts.length === 0 && via === "file") return undefined;
  if (!complete && via !== "file" && (language !== "awk" || via === "input")) return "unknown-code";
  if (!isUnanalyzed(execution)) return "analyzed-inline-code";
  return classifyInlineCode(language, getCodeText(execution));
}

function isInteractiveShell(node: FlowNode): boolean {
  return node.kind === "call" && node.spec?.interpreter?.language === "shell" && node.operands.length === 0;
}

function findSocketRisks({ sockets, invocations }: DataFlowGraph): Finding[] {
  const shellTaints = propagateTaint(
    sockets.map(({ output }) => output),
    (node) => isInteractiveShell(node) || undefined,
  );
  return [
    ...sockets
      .filter(({ path, output }) => !isLocalPortCheck(path, output))
      .map(({ path, output }) =>
        attachSpan(
          createFinding(shellTaints.has(output) ? "remote-shell" : "raw-connection", { subject: path.text }),
          path,
        ),
      ),
    ...invocations
      .filter((invocation) => hasBehavior(invocation, "serves-program"))
      .map((invocation) => attachSpan(createFinding("remote-shell"), invocation)),
  ];
}

/** Finds each function that pipes itself into itself. */
function findForkBombs({ invocations, functions }: DataFlowGraph): Finding[] {
  return invocations.flatMap((invocation) => {
    const definition = functions.get(invocation.program.text);
    const [previous] = invocation.stdin?.kind === "stream" ? invocation.stdin.from : [];
    const isInBody = definition && invocation.start > definition.start && invocation.end <= definition.end;
    return isInBody && previous?.kind === "call" && previous.name === invocation.name
      ? attachSpan(createFinding("fork-bomb"), definition)
      : [];
  });
}

import type { Span } from "../../text/span.ts";
import type { DataFlowGraph } from "./data-flow-graph.ts";
import { C_STYLE_ESCAPES } from "./escapes.ts";
import type { FlowNode, Invocation, ShellWord, Stream } from "./model.ts";
import { createFragment, createWord, decodeWord, joinWords } from "./shell-words.ts";

const MAX_STEPS = 24;

export interface StaticText {
  texts: ShellWord[];
  /** True if `texts` is the entire output. */
  complete: boolean;
}

/** Returns the expansion source of `value` if it consists of exactly one expansion. */
export function getSoleExpansion(value: ShellWord): Stream | undefined {
  return value.fragments.length === 1 ? value.fragments[0]!.expansionSource : undefined;
}

/** Returns the statically known output of `flow`, such as that of `echo`, `cat <<EOF` or a variable. */
export function resolveStaticText(flow: FlowNode, graph: DataFlowGraph, span: Span): StaticText {
  const result: StaticText = { texts: [], complete: true };
  const visited = new Set<FlowNode>();
  const visitNode = (node: FlowNode, stepCount: number): void => {
    if (visited.has(node)) return;
    visited.add(node);
    // Deduct the text's size: the caller scans it, and one long text may be resolved many times.
    const forwardedFlows =
      stepCount < MAX_STEPS && graph.consumeBudget(getNodeSize(node) >> 1, 0, span)
        ? getForwardedFlows(node)
        : [];
    if (!forwardedFlows) result.texts.push(node as ShellWord);
    else if (forwardedFlows.length === 0 || !graph.consumeBudget(forwardedFlows.length, 0, span))
      result.complete = false;
    else for (const upstreamNode of forwardedFlows) visitNode(upstreamNode, stepCount + 1);
  };
  visitNode(flow, 0);
  return result;
}

/**
 * Returns the values that `word` expands to. A concatenation such as `$a$b` needs a single value for each
 * fragment.
 */
export function resolveStaticWord(word: ShellWord, graph: DataFlowGraph): StaticText {
  if (getSoleExpansion(word)) return resolveStaticText(word, graph, word);
  let text = "";
  for (const fragment of word.fragments) {
    const resolved = fragment.expansionSource && resolveStaticText(fragment.expansionSource, graph, word);
    const isCertain = resolved
      ? resolved.complete && resolved.texts.length === 1 && resolved.texts[0]!.isStatic
      : fragment.kind !== "pattern";
    if (word.isStatic || !isCertain) return { texts: [], complete: false };
    text += (resolved?.texts[0] ?? fragment).text;
  }
  return {
    texts: [createWord([createFragment("decoded", text, word.start, word.end)], word)],
    complete: true,
  };
}

function getNodeSize(node: FlowNode): number {
  if (node.kind === "stream") return 0;
  if (node.kind === "value") return node.text.length;
  return node.name === "echo" || node.name === "printf" ? node.end - node.start : node.args.length;
}

/** Returns the flows that `node` forwards unchanged: empty if unknown, undefined if `node` is literal text. */
function getForwardedFlows(node: FlowNode): FlowNode[] | undefined {
  if (node.kind === "stream") return node.isOpaque ? [] : node.from;
  if (node.kind === "call") return getOutputFlows(node);
  const expansion = getSoleExpansion(node);
  return expansion && [expansion];
}

function getOutputFlows(invocation: Invocation): FlowNode[] {
  if (
    invocation.name === "tee" ||
    (invocation.name === "cat" && invocation.operands.every(({ text }) => text === "-"))
  )
    return invocation.stdin ? [invocation.stdin] : [];
  if (invocation.name === "cat")
    return invocation.inputs.length === invocation.operands.length ? invocation.inputs : [];
  const output =
    invocation.name === "echo"
      ? getEchoOutput(invocation)
      : invocation.name === "printf"
        ? getPrintfOutput(invocation)
        : undefined;
  return output ? [output] : [];
}

function getEchoOutput({ args }: Invocation): ShellWord | undefined {
  const operandIndex = args.findIndex(({ text }) => !/^-[neE]+$/.test(text));
  const text = joinWords(args.slice(operandIndex), " ");
  const decodesEscapes = args.slice(0, operandIndex).some((flag) => flag.text.includes("e"));
  return text && decodesEscapes ? decodeWord(text, C_STYLE_ESCAPES) : text;
}

function getPrintfOutput({ operands: [format, ...rest] }: Invocation): ShellWord | undefined {
  if (!format) return undefined;
  if (!format.text.includes("%")) return decodeWord(format, C_STYLE_ESCAPES);
  if (format.text === "%s") return joinWords(rest, "");
  return format.text === "%s\\n" ? joinWords(rest, "\n") : undefined;
}

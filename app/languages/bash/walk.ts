import { forEachChild, parse } from "unbash";
import type { Assignment, Command, ParsedScript, Pipeline, Redirection, SyntaxNode, Word } from "unbash";
import { DataFlowGraph, type Scope, type TokenRecorder } from "../../analysis/graph/data-flow-graph.ts";
import { HERE_DOCUMENT_ESCAPES, LEADING_TABS } from "../../analysis/graph/escapes.ts";
import {
  createStream,
  type FlowNode,
  type Invocation,
  type ShellFunction,
  type ShellWord,
  type Stream,
} from "../../analysis/graph/model.ts";
import { applyShellState, type ShellState } from "../../analysis/graph/shell-state.ts";
import { createFragment, decodeWord, sliceWord, SourceMap } from "../../analysis/graph/shell-words.ts";
import { isStackOverflow } from "../stack-overflow.ts";
import { recordAssignment } from "./builtins.ts";
import { listUnassignedExpansions, recordEarlyExpansions } from "./early-expansions.ts";
import { recordInvocation } from "./invocations.ts";
import { wouldStallParser } from "./limits.ts";
import { walkAndOr, walkIf, walkStatement } from "./lists.ts";
import { walkAsScript, walkEvaluatedIndexes, walkSubstitutions } from "./nested-scripts.ts";
import { recordPositionalCommand } from "./positional-commands.ts";
import { readArithmetic, readText, readWord } from "./words.ts";

const NON_WORD_TOKEN_PATTERN = /(#[^\n]*)|([a-z]+|\[\[|\]\]|[{}!])|[\d&|;<>()]+/g;
const TERMINAL_PATH_PATTERN = /^\/dev\/(?:stdout|stderr|tty|fd\/[12])$/;
const TRUNCATING_OPERATORS = [">", ">|", "&>"];
const DECLARATION_BUILTIN = /^(?:export|declare|local|readonly|typeset)$/;
const ARITHMETIC_TEST = /^-(?:eq|ne|[lg][te]|v)$/;

interface GraphOptions {
  /** Reads code in another language. It is passed in, so that a plain command need not load those readers. */
  walkCode: Scope["walker"]["walkCode"];
  recordToken?: TokenRecorder;
  language?: string;
  shellState?: ShellState;
  scriptPath?: string;
}

/** Parses `text` and its nested scripts into a data flow graph. `language` is set if `text` is not bash. */
export function buildDataFlowGraph(
  text: string,
  { walkCode, recordToken, language, shellState, scriptPath }: GraphOptions,
): DataFlowGraph {
  const graph = new DataFlowGraph(text.length, recordToken);
  graph.scriptPath = scriptPath;
  if (shellState) applyShellState(graph, shellState, text);
  const rootFragment = createFragment("verbatim", text, 0, text.length);
  const source = new SourceMap([rootFragment], rootFragment);
  const walker = { walkScript, walkSource, walkCode };
  // `parent` is declared here, since V8 copies a scope several times slower if the copy adds a property.
  const scope = {
    graph,
    source,
    depth: 0,
    stdin: undefined,
    parent: undefined,
    output: graph.output,
    wordSpans: [],
    walker,
  };
  if (language) walkCode(language, source.slice(0, text.length), scope);
  else walkSource(source, scope);
  walkEvaluatedIndexes(scope);
  return graph;
}

function walkSource(source: SourceMap, scope: Scope): void {
  const reportTooDeep = (): void =>
    void scope.graph.problems.push({ kind: "depth", ...source.getSpan(0, source.text.length) });
  if (wouldStallParser(source.text)) return reportTooDeep();
  try {
    const script = parse(source.text);
    scope.graph.root ??= script;
    walkScript(script, { ...scope, source });
  } catch (error) {
    if (!isStackOverflow(error)) throw error;
    // The parser is recursive, and some inputs overflow the stack before it reaches its own depth limit.
    reportTooDeep();
  }
}

function walkScript(script: ParsedScript, outerScope: Scope): void {
  const scope: Scope = { ...outerScope, wordSpans: [] };
  const { graph, source } = scope;
  graph.recordToken?.(source.getSpan(script.pos, script.end), undefined);
  for (const statement of script.commands) walkNode(statement, scope);
  scanNonWordTokens(script, scope);
  if (!script.errors?.length) return;
  const firstErrorOffset = script.errors.reduce((minimum, error) => Math.min(minimum, error.pos), script.end);
  const from = Math.min(
    firstErrorOffset,
    script.commands.find((statement) => statement.end >= firstErrorOffset)?.pos ?? firstErrorOffset,
  );
  const isTooDeep = script.errors.some((error) => /nesting|depth/.test(error.message));
  graph.problems.push({ kind: isTooDeep ? "depth" : "syntax", ...source.getSpan(from, script.end) });
}

/** Scans the gaps between words for comments, keywords and operators, which have no syntax tree nodes. */
function scanNonWordTokens(script: ParsedScript, scope: Scope): void {
  const { graph, source, wordSpans } = scope;
  if (!graph.recordToken && !source.text.slice(script.pos, script.end).includes("#")) return;
  wordSpans.sort((a, b) => a.start - b.start);
  wordSpans.push({ start: script.end, end: script.end });
  let from = script.pos;
  for (const { start, end } of wordSpans) {
    const gap = source.text.slice(from, start);
    if (gap.trim() !== "")
      for (const { 0: token, 1: comment, 2: keyword, index } of gap.matchAll(NON_WORD_TOKEN_PATTERN)) {
        const pos = from + index;
        const role = comment ? "comment" : keyword ? "keyword" : "operator";
        graph.recordToken?.(source.getSpan(pos, pos + token.length), role);
        if (comment) readText({ pos: pos + 1, end: pos + token.length }, scope, false);
      }
    from = Math.max(from, end);
  }
}

function markWordSpan(node: { pos: number; end: number }, scope: Scope): void {
  scope.wordSpans.push({ start: node.pos, end: node.end });
}

function readMarkedWord(word: Word, scope: Scope): ShellWord {
  markWordSpan(word, scope);
  return readWord(word, scope);
}

/** Returns the invocation of `node` if it is a simple command. */
function walkNode(node: SyntaxNode, scope: Scope): Invocation | undefined {
  if (node.type === "Command") return walkCommand(node, scope);
  return node.type === "Statement" ? walkStatement(node, scope, walkNode) : void walkCompound(node, scope);
}

function walkCompound(node: SyntaxNode, scope: Scope): void {
  const { graph, source } = scope;
  const { flow } = graph;
  const walkChildren = (): void => forEachChild(node, (child) => walkNode(child, scope));
  switch (node.type) {
    case "AndOr":
      return walkAndOr(node, scope, walkNode);
    case "If":
      return walkIf(node, scope, walkNode);
    case "CaseItem":
      return void flow.recordBlock("conditional", walkChildren);
    case "While":
      return void flow.recordBlock("loop", walkChildren);
    case "Coproc":
      return void flow.recordBlock("deferred", walkChildren);
    case "Pipeline":
      return walkPipeline(node, scope);
    case "Redirected":
      return walkRedirected(node.redirects, scope, graph.openSubstitutionInputs.length, (innerScope) =>
        walkNode(node.command, innerScope),
      );
    case "Word":
      return void readMarkedWord(node, scope);
    case "Subshell": {
      const { directoryChange } = graph;
      flow.recordBlock("sequence", () => walkNode(node.body, scope));
      graph.directoryChange = directoryChange;
      return;
    }
    case "For":
    case "Select": {
      markWordSpan(node.name, scope);
      const variable = graph.getVariable(node.name.text);
      if (!node.wordlist) variable.from.push(graph.getVariable("@"));
      for (const word of node.wordlist ?? []) variable.from.push(readMarkedWord(word, scope));
      return void flow.recordBlock("loop", () => {
        flow.recordAssignment(node.name.text);
        walkNode(node.body, scope);
      });
    }
    case "Function": {
      markWordSpan(node.name, scope);
      const input = createStream();
      const output = createStream();
      const definition: ShellFunction = { ...source.getSpan(node.pos, node.end), input, output };
      const executionCount = graph.executions.length;
      graph.functions.set(node.name.value, definition);
      const body = flow.recordBlock("function", () =>
        walkNode(node.body, { ...scope, stdin: input, output, positionalWords: undefined }),
      );
      body.name = node.name.value;
      definition.runsArguments = graph.executions
        .slice(executionCount)
        .some(({ via, code }) => via === "program" && code.kind === "value" && /^\$\{?[@*]/.test(code.text));
      return;
    }
    case "ArithmeticFor":
      for (const expression of [node.initialize, node.test, node.update]) {
        if (!expression) continue;
        markWordSpan(expression, scope);
        readArithmetic(expression, scope);
      }
      return void flow.recordBlock("loop", () => walkNode(node.body, scope));
    case "ArithmeticCommand":
      markWordSpan(node, scope);
      graph.recordToken?.(source.getSpan(node.pos, node.end), "expansion");
      return readArithmetic(node, scope);
    case "TestUnary":
    case "TestBinary":
      for (const word of node.type === "TestUnary" ? [node.operand] : [node.left, node.right]) {
        const value = readMarkedWord(word, scope);
        if (ARITHMETIC_TEST.test(node.operator)) graph.evaluated.push(value, graph.getVariable(value.text));
      }
      return;
    default:
      walkChildren();
  }
}

function walkPipeline({ commands }: Pipeline, scope: Scope): void {
  let { stdin } = scope;
  for (const [index, command] of commands.entries()) {
    const output = index === commands.length - 1 ? scope.output : createStream();
    // A stage runs in a subshell, and at the same time as the others.
    scope.graph.flow.recordBlock("conditional", () => walkNode(command, { ...scope, stdin, output }));
    stdin = output;
  }
}

function walkCommand(command: Command, scope: Scope): Invocation | undefined {
  const { graph } = scope;
  const outerSubstitutionCount = graph.openSubstitutionInputs.length;
  const assignmentCount = graph.assignments.length;
  for (const item of command.prefix) if (item.type === "Assignment") readAssignment(item, scope);
  const prefixValues = new Set(graph.assignments.slice(assignmentCount).map(({ value }) => value));
  const valueCount = graph.values.length;
  const words = command.name ? [readMarkedWord(command.name, scope)] : [];
  for (const argument of command.args) {
    if (argument.type === "Assignment") readAssignment(argument, scope, words);
    else {
      const word = readMarkedWord(argument, scope);
      if (graph.recordToken && argument.text.startsWith("-")) recordFlagToken(argument, scope);
      words.push(word);
    }
  }
  if (!command.name || DECLARATION_BUILTIN.test(command.name.text))
    for (const item of command.name ? command.args : command.prefix)
      if (item.type === "Assignment") graph.flow.recordAssignment(item.name);
  let invocation: Invocation | undefined;
  const recordCommand = (commandScope: Scope): void => {
    const invocationIndex = graph.invocations.length;
    const expansions = listUnassignedExpansions(graph.values.slice(valueCount), graph, prefixValues);
    recordInvocation(words, commandScope);
    invocation = graph.invocations[invocationIndex];
    recordPositionalCommand(words, commandScope);
    recordEarlyExpansions(expansions, graph, graph.functions.has(words[0]?.text ?? ""));
  };
  graph.flow.recordBlock(words[0]?.text === "trap" ? "deferred" : "command", () => {
    if (command.redirects.length === 0 && graph.openSubstitutionInputs.length === outerSubstitutionCount)
      recordCommand(scope);
    else
      walkRedirected(command.redirects, scope, outerSubstitutionCount, (innerScope) => {
        // `$(<file)` has no command, and yields the file.
        if (words.length === 0 && innerScope.stdin) innerScope.output.from.push(innerScope.stdin);
        recordCommand(innerScope);
      });
  });
  return invocation;
}

function recordFlagToken(word: Word, { graph, source }: Scope): void {
  graph.recordToken?.(source.getSpan(word.pos, word.pos + /^[\w-]*/.exec(word.text)![0].length), "flag");
}

/** `precedingWords` is set if `node` is an argument of a builtin such as `declare` or `alias`. */
function readAssignment(node: Assignment, scope: Scope, precedingWords: ShellWord[] = []): void {
  markWordSpan(node, scope);
  if (node.index) readArithmetic(node.index, scope);
  const span = scope.source.getSpan(node.pos, node.end);
  if (node.value.type === "ArrayValue") {
    for (const element of node.value.elements) {
      const value = readWord(element, scope);
      recordAssignment(node.name, value, span, scope);
      if (element.text.startsWith("[")) walkSubstitutions(value, scope);
    }
    return;
  }
  const value = readWord(node.value, scope);
  if (node.append) scope.graph.computedVariables.add(node.name);
  value.word = span;
  // Bash does not expand globs or braces in an assigned value.
  for (const fragment of value.fragments) if (fragment.kind === "pattern") fragment.kind = "verbatim";
  if (precedingWords[0]?.text === "alias") return walkAsScript(value, { ...scope, output: createStream() });
  recordAssignment(node.name, value, span, scope);
  // To `declare`, a quoted `(…)` may be an array still to be expanded.
  if (precedingWords.length > 0 && value.text.startsWith("(")) walkSubstitutions(value, scope);
}

/** Calls `walkBody` with a scope whose `stdin` and `output` reflect `redirects`. */
function walkRedirected(
  redirects: readonly Redirection[],
  scope: Scope,
  outerSubstitutionCount: number,
  walkBody: (scope: Scope) => void,
): void {
  const output = createStream();
  const inputs: FlowNode[] = [];
  for (const redirect of redirects) {
    const input = readRedirect(redirect, scope, output);
    if (input) inputs.push(input);
  }
  for (const substitutionInput of scope.graph.openSubstitutionInputs.splice(outerSubstitutionCount))
    substitutionInput.from.push(output);
  scope.output.from.push(output);
  walkBody({ ...scope, stdin: inputs.length > 0 ? createStream(inputs) : scope.stdin, output });
}

/** Records `redirect`. Returns the data that it connects to standard input, if any. */
function readRedirect(redirect: Redirection, scope: Scope, output: Stream): FlowNode | undefined {
  const { graph, source } = scope;
  if (redirect.type === "HereDoc") {
    const { body, delimiter, closing } = redirect;
    for (const range of [delimiter, body, closing]) if (range) markWordSpan(range, scope);
    const bodySpan = source.getSpan(body.pos, body.end);
    graph.hereDocumentBodies.push(bodySpan);
    graph.recordToken?.(bodySpan, "string");
    const text = delimiter?.quoted
      ? readText(body, scope, true)
      : readWord(body, scope, HERE_DOCUMENT_ESCAPES);
    return redirect.operator === "<<-" ? decodeWord(text, LEADING_TABS) : text;
  }
  if (!redirect.target) return undefined;
  const value = readMarkedWord(redirect.target, scope);
  if (redirect.type === "HereString") return value;
  if (redirect.operator.endsWith("&") && /^(?:\d+-?|-)$/.test(value.text)) return undefined;

  const { directoryChange } = graph;
  const isInput = redirect.operator === "<" || redirect.operator === "<&";
  const socket = /^(\/dev\/(?:tcp|udp)\/)([^/]+)/.exec(value.text);
  if (socket) {
    const host = sliceWord(value, socket[1]!.length, socket[0].length);
    graph.targets.push({ access: "contact", value: host, invocation: undefined, directoryChange });
    graph.sockets.push({ path: value, output });
  } else if (!/^[<>]\(/.test(value.text))
    graph.targets.push({
      access: isInput ? "read" : "write",
      value,
      invocation: undefined,
      directoryChange,
      replacesContent: !/>>|</.test(redirect.operator),
      content: output,
    });
  if (isInput) return graph.readFile(value);
  const { descriptor, operator } = redirect;
  const isStandardOutput = !descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 1);
  if (isStandardOutput && !TERMINAL_PATH_PATTERN.test(value.text)) {
    output.isRedirected = true;
    if (!socket && TRUNCATING_OPERATORS.includes(operator)) graph.truncations.push({ path: value, output });
  }
  if (value.text !== "/dev/null") graph.writeFile(value.text, output);
  return undefined;
}

import { forEachChild } from "unbash";
import type { ParameterExpansionPart, ParsedScript, SyntaxNode, WordPart } from "unbash";
import {
  C_STYLE_ESCAPES,
  DOUBLE_QUOTED_ESCAPES,
  HERE_DOCUMENT_ESCAPES,
  UNQUOTED_ESCAPES,
} from "../../analysis/graph/escapes.ts";
import { createStream } from "../../analysis/graph/model.ts";
import type { WordFragment, Stream, ShellWord } from "../../analysis/graph/model.ts";
import { walkSubstitutions } from "./nested-scripts.ts";
import {
  EXPANSION_PLACEHOLDER,
  createFragment,
  SourceMap,
  getEnclosingSpan,
  createWord,
} from "../../analysis/graph/shell-words.ts";
import type { Escapes } from "../../analysis/graph/shell-words.ts";
import type { Scope } from "../../analysis/graph/data-flow-graph.ts";

/**
 * Expansions that bash performs but the parser treats as literal text: after `a[ ]` or `a=(…)`, or with a line
 * continuation after the `$`.
 */
const UNPARSED_EXPANSION = /`|\$\(|\$\\\n/;

interface Range {
  pos: number;
  end: number;
}

interface WordNode extends Range {
  parts?: readonly WordPart[] | undefined;
}

/** Returns `node` after quote removal, and walks its nested scripts. */
export function readWord(node: WordNode, scope: Scope, escapes = UNQUOTED_ESCAPES): ShellWord {
  const fragments: WordFragment[] = [];
  addParts(node, escapes, scope, fragments);
  const value = registerWord(fragments, node, scope);
  if (escapes === UNQUOTED_ESCAPES) value.word = { start: value.start, end: value.end };
  return value;
}

/** Reads `range` verbatim: a comment, or a here-document with a quoted delimiter. */
export function readText(range: Range, scope: Scope, quoted: boolean): ShellWord {
  const fragments: WordFragment[] = [];
  scope.source.appendFragments(range.pos, range.end, quoted, fragments);
  return registerWord(fragments, range, scope);
}

function registerWord(fragments: WordFragment[], range: Range, scope: Scope): ShellWord {
  const value = createWord(fragments, scope.source.getSpan(range.pos, range.end));
  for (const fragment of fragments) fragment.owner = value;
  scope.graph.values.push(value);
  return value;
}

function addParts(node: WordNode, escapes: Escapes, scope: Scope, fragments: WordFragment[]): void {
  const { parts } = node;
  if (parts) for (const part of parts) addPart(part, escapes, scope, fragments);
  else addLiteral(node, escapes, scope, fragments);
}

function addLiteral({ pos, end }: Range, escapes: Escapes, scope: Scope, fragments: WordFragment[]): void {
  const { source, graph } = scope;
  const quoted = escapes !== UNQUOTED_ESCAPES;
  const text = source.text.slice(pos, end);
  if (!/[\\`(]/.test(text)) return source.appendFragments(pos, end, quoted, fragments);
  // An escaped tilde is quoted, so it does not stand for a home directory.
  if (!quoted && text.startsWith("\\~")) {
    source.appendFragments(pos + 1, pos + 2, true, fragments);
    return addLiteral({ pos: pos + 2, end }, escapes, scope, fragments);
  }
  const textWithoutEscapes = text.replaceAll(/\\[^\n]/g, "_");
  if (!UNPARSED_EXPANSION.test(textWithoutEscapes) && (quoted || !/[<>]\(/.test(textWithoutEscapes)))
    return source.appendDecodedFragments(pos, end, quoted, escapes, fragments);
  graph.problems.push({ kind: "syntax", ...source.getSpan(pos, source.text.length) });
  fragments.push(createExpansionFragment({ pos, end }, scope, createStream([graph.environment])));
  if (!quoted) walkSubstitutions(source.slice(pos, end), scope);
}

function addPart(part: WordPart, escapes: Escapes, scope: Scope, fragments: WordFragment[]): void {
  const { source, graph } = scope;
  switch (part.type) {
    case "Literal":
      return addLiteral(part, escapes, scope, fragments);
    case "SingleQuoted":
      graph.recordToken?.(source.getSpan(part.pos, part.end), "string");
      return source.appendFragments(part.pos + 1, findClosingQuote(part), true, fragments);
    case "AnsiCQuoted":
      graph.recordToken?.(source.getSpan(part.pos, part.end), "string");
      return addAnsiCString(part.pos + part.text.indexOf("'") + 1, findClosingQuote(part), source, fragments);
    case "DoubleQuoted":
    case "LocaleString":
      graph.recordToken?.(source.getSpan(part.pos, part.end), "string");
      for (const child of part.parts) addPart(child, DOUBLE_QUOTED_ESCAPES, scope, fragments);
      return;
    case "Glob":
    case "ExtendedGlob":
    case "BraceExpansion":
      return addPattern(part, scope, fragments);
    default:
      addExpansion(part, escapes, scope, fragments);
  }
}

function findClosingQuote(part: Range & { text: string }): number {
  return part.text.length > 1 && part.text.endsWith("'") ? part.end - 1 : part.end;
}

function addAnsiCString(from: number, to: number, source: SourceMap, fragments: WordFragment[]): void {
  const firstIndex = fragments.length;
  source.appendDecodedFragments(from, to, true, C_STYLE_ESCAPES, fragments);
  // Bash ends the string at a NUL.
  for (let index = firstIndex; index < fragments.length; index++)
    if (fragments[index]!.text === "\0") fragments.length = index;
}

/** Marks the punctuation of a glob or brace expansion as `pattern`. The text between it remains data. */
function addPattern(part: WordNode & { text: string }, scope: Scope, fragments: WordFragment[]): void {
  const { source, graph } = scope;
  const addPunctuation = (from: number, to: number): void => {
    const firstIndex = fragments.length;
    source.appendFragments(from, to, false, fragments);
    for (const fragment of fragments.slice(firstIndex))
      if (fragment.kind === "verbatim") fragment.kind = "pattern";
  };
  const innerScope = { ...scope, depth: scope.depth + 1 };
  if (part.text.length < 3 || !graph.consumeBudget(0, innerScope.depth, source.getSpan(part.pos, part.end)))
    return addPunctuation(part.pos, part.end);
  const pos = part.parts?.[0]?.pos ?? part.pos + (part.text.charAt(1) === "(" ? 2 : 1);
  const end = part.parts?.at(-1)?.end ?? part.end - 1;
  addPunctuation(part.pos, pos);
  addParts({ pos, end, parts: part.parts }, UNQUOTED_ESCAPES, innerScope, fragments);
  addPunctuation(end, part.end);
}

function createExpansionFragment(
  { pos, end }: Range,
  { source }: Scope,
  expansionSource: Stream,
): WordFragment {
  const sourceWord = source.slice(pos, end);
  // An outer script's expansion can be nested in this one, as in `eval "echo \${$name}"`.
  const fragment = createFragment("expansion", sourceWord.text, sourceWord.start, sourceWord.end);
  fragment.expansionSource = sourceWord.isStatic
    ? expansionSource
    : createStream([expansionSource, sourceWord]);
  return fragment;
}

function addExpansion(part: WordPart, escapes: Escapes, outerScope: Scope, fragments: WordFragment[]): void {
  const { graph } = outerScope;
  const isSimple = part.type === "SimpleExpansion";
  const expansionSource = isSimple
    ? graph.getVariable(part.text.slice(1).replaceAll("\\\n", ""))
    : createStream();
  const fragment = createExpansionFragment(part, outerScope, expansionSource);
  fragment.quoted = escapes !== UNQUOTED_ESCAPES;
  fragments.push(fragment);
  graph.flow.recordExpansion(
    part.type === "ParameterExpansion" ? part.parameter : part.text.slice(1),
    fragment.start,
  );
  graph.recordToken?.(fragment, "expansion");
  if (isSimple || !graph.consumeBudget(part.end - part.pos, outerScope.depth + 1, fragment)) return;

  const scope = { ...outerScope, depth: outerScope.depth + 1, output: expansionSource };
  if (part.type === "ParameterExpansion") {
    if (!part.operation && !part.prefix && !part.index && !part.text.includes(EXPANSION_PLACEHOLDER))
      fragment.expansionSource = graph.getVariable(part.parameter);
    else readParameter(part, fragment, scope);
  } else if (part.type === "ArithmeticExpansion") readArithmetic(part, scope);
  else if (part.type === "CommandExpansion") readSubstitution(part, escapes, scope);
  else if (part.type === "ProcessSubstitution") {
    if (part.operator === ">") {
      scope.stdin = createStream();
      graph.openSubstitutionInputs.push(scope.stdin);
    }
    readSubstitution(part, escapes, scope);
  }
}

function readParameter(part: ParameterExpansionPart, fragment: WordFragment, scope: Scope): void {
  const { graph, output } = scope;
  const { operation } = part;
  const variable = graph.getVariable(part.parameter);
  if (part.prefix !== "#") output.from.push(part.prefix === "!" ? graph.environment : variable);
  if (part.prefix === "!") graph.evaluated.push(variable);
  if (part.index) readArithmetic(part.index, scope);
  if (!operation) return;
  if (operation.type === "Slice") return readArithmetic(operation, scope);
  // In other shells, an operator that is unknown to bash may execute code.
  if (operation.type === "Unknown")
    graph.problems.push({ kind: "syntax", start: fragment.start, end: fragment.end });
  if (operation.type === "Transform" && operation.operand.text === "P")
    graph.executions.push({
      code: variable,
      span: fragment,
      executor: undefined,
      via: "input",
      language: "shell",
      texts: [],
      complete: false,
    });
  forEachChild(operation, (child) => {
    if (child.type !== "Word") return;
    const operand = readWord(child, scope, fragment.quoted ? DOUBLE_QUOTED_ESCAPES : UNQUOTED_ESCAPES);
    if (!operation.operator.endsWith("?")) output.from.push(operand);
    if (operation.operator.endsWith("=")) variable.from.push(operand);
  });
}

function readSubstitution(
  part: Range & { text: string; script: ParsedScript | undefined },
  escapes: Escapes,
  scope: Scope,
): void {
  const { source, graph, walker } = scope;
  const { script } = part;
  const { directoryChange } = graph;
  if (!script) graph.problems.push({ kind: "depth", ...source.getSpan(part.pos, part.end) });
  else if (script.source === undefined)
    graph.flow.recordBlock("sequence", () => walker.walkScript(script, scope));
  else {
    // Inside escaped backticks the parser's offsets index its own decoded copy, which has no map.
    const fragments: WordFragment[] = [];
    const end = part.text.endsWith("`") ? part.end - 1 : part.end;
    source.appendDecodedFragments(
      part.pos + 1,
      end,
      false,
      escapes === DOUBLE_QUOTED_ESCAPES ? escapes : HERE_DOCUMENT_ESCAPES,
      fragments,
    );
    const decoded = new SourceMap(fragments, source.getSpan(part.pos, part.end));
    graph.flow.recordBlock("sequence", () => walker.walkSource(decoded, scope));
  }
  graph.directoryChange = directoryChange;
}

/**
 * Records every name under `root` as evaluated; arithmetic has no literals. The traversal is iterative because a long
 * expression is a deep tree.
 */
export function readArithmetic(root: SyntaxNode, scope: Scope): void {
  const { graph, source } = scope;
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.type === "ArithmeticCommandExpansion") {
      const part = { type: "CommandExpansion", pos: node.pos, end: node.end, text: node.text } as const;
      recordEvaluatedParts([{ ...part, script: node.script }], scope);
    } else if (node.type === "ArithmeticWord" || node.type === "Word") {
      for (const [name] of source.text.slice(node.pos, node.end).matchAll(/[a-z_]\w*/gi))
        if (graph.consumeBudget(1, 0, source.getSpan(node.pos, node.end)))
          graph.evaluated.push(graph.getVariable(name));
      recordEvaluatedParts(node.parts ?? [], scope);
    } else if (node.type !== "CompoundList") forEachChild(node, (child) => pending.push(child));
  }
}

function recordEvaluatedParts(parts: readonly WordPart[], scope: Scope): void {
  const fragments: WordFragment[] = [];
  for (const part of parts) addPart(part, UNQUOTED_ESCAPES, scope, fragments);
  for (const { expansionSource } of fragments)
    if (expansionSource) scope.graph.evaluated.push(expansionSource);
  // Bash expands single-quoted text in arithmetic, although the parser treats it as quoted.
  if (fragments.length > 0)
    walkSubstitutions(createWord(fragments, getEnclosingSpan(fragments, fragments[0]!)), scope);
}

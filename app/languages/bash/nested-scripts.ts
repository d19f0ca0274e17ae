import { findUpstreamNodes, getExpansionSources } from "../../analysis/graph/flows.ts";
import { resolveStaticText } from "../../analysis/graph/static-text.ts";
import { createStream } from "../../analysis/graph/model.ts";
import type { Invocation, FlowNode, CodeExecution, ShellWord } from "../../analysis/graph/model.ts";
import { createFragment, blankExpansions, SourceMap } from "../../analysis/graph/shell-words.ts";
import { createNestedScope } from "../../analysis/graph/data-flow-graph.ts";
import type { Scope } from "../../analysis/graph/data-flow-graph.ts";
import { listUnassignedExpansions, recordEarlyExpansions } from "./early-expansions.ts";
import { listQueryTexts } from "../../analysis/risks/database-statements.ts";
import type { Span } from "../../text/span.ts";
import { getAnalyzedLanguage } from "../../text/language-names.ts";

const INDEX_WITH_SUBSTITUTION = /\w\[[^[\]]{0,200}(?:\$\(|`)/;
/** In a language that has no reader, a function call that passes one string literal to a shell. */
const SHELL_CALL =
  /\b((?:system|popen|execute|shell_exec|passthru)\( ?(["']))((?:(?!\2)[^\\\n]){1,2000})\2 ?[,)]/g;

/** Records the execution of `code`, and parses its statically known text. `invocation` may be a call in code. */
export function recordCodeExecution(
  code: FlowNode,
  via: CodeExecution["via"],
  invocation: Invocation | Span,
  scope: Scope,
  language = "shell",
): void {
  const { graph } = scope;
  const { texts, complete } = resolveStaticText(code, graph, invocation);
  const executor = "program" in invocation ? invocation : undefined;
  graph.executions.push({ code, span: invocation, executor, via, language, texts, complete });
  for (const text of texts) {
    if (getAnalyzedLanguage(language)) scope.walker.walkCode(language, text, scope);
    else if (language !== "shell") walkShellCalls(text, scope);
    else {
      const expansions = listUnassignedExpansions([text], graph);
      walkAsScript(text, scope);
      recordEarlyExpansions(expansions, graph);
      if (!text.isStatic) walkInterpolatedValues(text, invocation, scope);
    }
  }
}

/** Reads the arguments and input of a database client as SQL. */
export function walkQueries(invocation: Invocation, scope: Scope): void {
  const { graph } = scope;
  const findingCount = graph.code.findings.length;
  for (const text of listQueryTexts(invocation, graph)) scope.walker.walkCode("sql", text, scope, true);
  // A variable in a destructive statement names its target.
  if (graph.code.findings.length > findingCount)
    for (const word of invocation.args) graph.evaluated.push(...getExpansionSources(word));
}

/** Parses `script` as a nested script, whose words then supersede it. */
export function walkAsScript(script: ShellWord, scope: Scope): void {
  const { graph } = scope;
  if (
    script.fragments.some(({ owner }) => owner?.isReparsed) ||
    !graph.consumeBudget(script.text.length, 0, script)
  )
    return;
  for (const { owner } of script.fragments) if (owner) owner.isReparsed = true;
  if (graph.consumeBudget(0, scope.depth + 1, script))
    graph.flow.recordBlock(scope.parent?.argumentSource ? "loop" : "conditional", () =>
      scope.walker.walkSource(new SourceMap(script.fragments, script), createNestedScope(scope)),
    );
}

/** Parses the values interpolated into `script` that contain shell operators. */
function walkInterpolatedValues(script: ShellWord, invocation: Span, scope: Scope): void {
  for (const { expansionSource } of script.fragments)
    for (const interpolated of expansionSource
      ? resolveStaticText(expansionSource, scope.graph, invocation).texts
      : [])
      if (/[;&|\n`]|\$\(/.test(blankExpansions(interpolated))) walkAsScript(interpolated, scope);
}

/** Parses each `SHELL_CALL` string in `code` as a script. `code` itself is not parsed, and remains one literal. */
function walkShellCalls(code: ShellWord, scope: Scope): void {
  const { graph } = scope;
  const matches = Array.from(blankExpansions(code).matchAll(SHELL_CALL));
  const source = matches.length > 0 ? new SourceMap(code.fragments, code) : undefined;
  for (const { 1: opening = "", 3: script = "", index } of matches) {
    const value = source!.slice(index + opening.length, index + opening.length + script.length);
    if (graph.consumeBudget(script.length, scope.depth + 1, value))
      scope.walker.walkSource(new SourceMap(value.fragments, value), createNestedScope(scope));
  }
}

/** Parses the substitutions in quoted `text` that bash expands later: a prompt, or an array index. */
export function walkSubstitutions(text: ShellWord, scope: Scope): void {
  if (!/\$\(|`/.test(blankExpansions(text))) return;
  const { start, end } = text;
  const fragments = [
    createFragment("decoded", '<<<"', start, start),
    ...text.fragments,
    createFragment("decoded", '"', end, end),
  ];
  walkAsScript({ ...text, fragments }, { ...scope, output: createStream() });
}

/** Parses `a[$(…)]` in each word that reaches arithmetic. Call it after the traversal, when all flows are known. */
export function walkEvaluatedIndexes(scope: Scope): void {
  const { evaluated, values } = scope.graph;
  if (evaluated.length === 0) return;
  const indexed = values.filter((value) => INDEX_WITH_SUBSTITUTION.test(blankExpansions(value)));
  const evaluatedNodes = findUpstreamNodes(indexed.length > 0 ? evaluated : []);
  for (const value of indexed) if (evaluatedNodes.has(value)) walkSubstitutions(value, scope);
}

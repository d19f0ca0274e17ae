import { POSITIONAL_VARIABLE, type Scope } from "../../analysis/graph/data-flow-graph.ts";
import { createStream, type Invocation, type ShellWord } from "../../analysis/graph/model.ts";
import { blankExpansions, sliceWord } from "../../analysis/graph/shell-words.ts";
import { getOptionValues, hasOption } from "../../programs/command-line.ts";
import type { Span } from "../../text/span.ts";
import { recordCodeExecution, walkAsScript, walkSubstitutions } from "./nested-scripts.ts";

/** Variables whose value other programs run as a command. */
const COMMAND_VARIABLE = /(?:_COMMAND|ASKPASS|PAGER|EDITOR)$|^(?:VISUAL|BROWSER|GIT_SSH|GIT_EXTERNAL_DIFF)$/;

export function recordAssignment(name: string, value: ShellWord, { start, end }: Span, scope: Scope): void {
  scope.graph.getVariable(name).from.push(value);
  scope.graph.assignments.push({ start, end, name, value });
  if (COMMAND_VARIABLE.test(name))
    walkAsScript(value, { ...scope, stdin: undefined, output: createStream() });
  else if (/^PS\d$/.test(name)) walkSubstitutions(value, scope);
}

/** Records the effects of `invocation` on the shell's variables and working directory. */
export function recordBuiltinEffects(invocation: Invocation, scope: Scope): void {
  const { graph } = scope;
  switch (invocation.name) {
    case "popd":
      if (graph.directoryStack.length > 0) graph.directoryChange = graph.directoryStack.pop();
      return;
    case "cd":
    case "pushd":
      if (invocation.name === "pushd") graph.directoryStack.push(graph.directoryChange);
      graph.directoryChange = { to: invocation.operands[0], previous: graph.directoryChange, invocation };
      graph.firstDirectoryChangeOffset = Math.min(graph.firstDirectoryChangeOffset, invocation.start);
      return;
    case "read":
    case "mapfile":
    case "readarray":
      for (const name of ["REPLY", "MAPFILE", ...invocation.operands.map(({ text }) => text)])
        graph.getVariable(name).from.push(invocation);
      recordEvaluatedIndexes(invocation.operands, scope);
      return;
    case "printf":
      for (const { text } of getOptionValues(invocation, ["-v"]))
        graph.getVariable(text).from.push(invocation);
      return recordEvaluatedIndexes(getOptionValues(invocation, ["-v"]), scope);
    case "test":
    case "[":
    case "unset":
      if (invocation.name === "unset")
        for (const { text } of invocation.operands) graph.computedVariables.add(text);
      if (invocation.name === "unset" || hasOption(invocation, ["-v"]))
        recordEvaluatedIndexes(invocation.operands, scope);
      return;
    case "set":
    case "env":
    case "printenv":
      invocation.inputs.push(graph.environment);
      if (invocation.name !== "set") return;
      graph.getVariable(POSITIONAL_VARIABLE).from.push(createStream(invocation.operands));
      for (const { text } of invocation.args)
        if (/^[-+][a-z]*e/.test(text))
          graph.flow.exitsOnError = text.startsWith("-") && graph.flow.isAtTopLevel;
      return;
    case "export":
    case "declare":
    case "typeset":
    case "local":
    case "readonly":
      for (const word of invocation.operands) recordAssignmentWord(word, scope);
      recordEvaluatedIndexes(invocation.operands, scope);
      // Bash evaluates later assignments to a nameref (`-n`) or an integer variable (`-i`).
      if (hasOption(invocation, ["-n", "-i"])) graph.evaluated.push(graph.environment);
      return;
    case "let":
      for (const word of invocation.args) graph.evaluated.push(word, graph.getVariable(word.text));
      return;
    case "alias":
      for (const word of invocation.operands) recordCodeAfterPrefix(/^[^=]+=/, word, invocation, scope);
      return;
    case "compgen":
      for (const list of getOptionValues(invocation, ["-W"])) walkSubstitutions(list, scope);
  }
}

/** Records `word` if it has the form `NAME=value`, and returns whether it has. */
export function recordAssignmentWord(word: ShellWord, scope: Scope): boolean {
  const name = /^([^=/]+?)\+?=/.exec(blankExpansions(word));
  if (name) recordAssignment(name[1]!, sliceWord(word, name[0].length), word, scope);
  return name !== null;
}

/** Records subscripted `names` as evaluated: a builtin that takes a variable name evaluates its array index. */
function recordEvaluatedIndexes(names: ShellWord[], { graph }: Scope): void {
  for (const name of names) if (/^\w+\[/.test(name.text)) graph.evaluated.push(name);
}

export function recordCodeAfterPrefix(
  prefix: RegExp,
  word: ShellWord,
  invocation: Invocation,
  scope: Scope,
): void {
  const match = prefix.exec(blankExpansions(word));
  if (match)
    recordCodeExecution(sliceWord(word, match[0].length), "argument", invocation, {
      ...scope,
      output: createStream(),
    });
}

import { createNestedScope, type Scope } from "../../analysis/graph/data-flow-graph.ts";
import type { ShellWord } from "../../analysis/graph/model.ts";
import { getSoleExpansion } from "../../analysis/graph/static-text.ts";
import { findProgramSpec, normalizeProgramName } from "../../programs/registry.ts";
import { recordInvocation } from "./invocations.ts";

const POSITIONAL_PATTERN = /^\$\{?(\d+|[@*])\}?$/;

/**
 * Records the command that `words` becomes when its positional parameters are substituted, as in
 * `sh -c '"$@"' _ rm -r a`. The unsubstituted command is recorded too, since `shift` can change the parameters.
 */
export function recordPositionalCommand(words: ShellWord[], scope: Scope): void {
  const { graph, positionalWords } = scope;
  const [program, ...args] = words;
  if (!program) return;
  if (graph.functions.get(program.text)?.runsArguments) recordInvocation(args, createNestedScope(scope));
  if (program.text === "set" && args[0]?.text === "--") scope.positionalWords = args;
  if (!positionalWords || !words.some((word) => getParameter(word) !== undefined)) return;
  // The paths that a program such as `rm` is given are already resolved through the variable.
  const spec = findProgramSpec(normalizeProgramName(program.text));
  if (spec && !spec.wraps && !spec.interpreter && !spec.risks) return;
  const substitutedWords: ShellWord[] = [];
  for (const word of words) {
    const parameter = getParameter(word);
    const values =
      parameter === undefined
        ? [word]
        : /\d/.test(parameter)
          ? positionalWords.slice(Number(parameter), Number(parameter) + 1)
          : positionalWords.slice(1);
    for (const value of values) {
      if (!graph.consumeBudget(value.text.length + 1, scope.depth, word)) return;
      substitutedWords.push(value);
    }
  }
  recordInvocation(substitutedWords, createNestedScope(scope));
}

function getParameter(word: ShellWord): string | undefined {
  return getSoleExpansion(word) && POSITIONAL_PATTERN.exec(word.text)?.[1];
}

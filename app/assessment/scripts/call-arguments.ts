// What a command passes on to the task or file that it starts.
import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";
import type { ShellValue } from "../../analysis/graph/shell-state.ts";
import { unescapeGlob } from "../../text/globs.ts";
import { hasUnquotedExpansion, type ShellText } from "../shell-text.ts";
import { type CallArgument, toKnownArgument } from "./definition.ts";
import { listParents } from "./launches.ts";

/** A word with more fields is passed on as an unknown argument. */
const MAX_FIELDS = 50;

const exportedNamesByText = new WeakMap<ShellText, Set<string>>();

/** Returns `words` as arguments. `directory` is the value of `$PWD`, and `forwardedArgs` stands in for `"$@"`. */
export function resolveArguments(
  shellText: ShellText,
  words: ShellWord[],
  directory: string | undefined,
  forwardedArgs?: readonly ShellValue[],
): CallArgument[] {
  const { text, graph, words: resolver } = shellText;
  const isInFunction = ({ start }: ShellWord): boolean =>
    [...graph.functions.values()].some((span) => span.start < start && start < span.end);
  return words.flatMap((word) => {
    if (forwardedArgs && isArgumentList(word) && !/\bshift\b|\bset\s+--/.test(text) && !isInFunction(word))
      return forwardedArgs.map((value) => ({ text: value ?? "$1", isKnown: value !== undefined }));
    const value = resolver.resolveText(word, directory);
    const mayBeSplit = hasUnquotedExpansion(word) || word.fragments.some(({ kind }) => kind === "pattern");
    if (value === undefined || !mayBeSplit) return { text: value ?? word.text, isKnown: value !== undefined };
    const fields = shellText.expandFields(word, directory);
    return fields && fields.length <= MAX_FIELDS
      ? fields.map(toKnownArgument)
      : { text: "$@", isKnown: false };
  });
}

/** Returns each value that `word` may have, as in a loop over a list, or undefined if one is computed. */
export function resolveAlternatives(
  { words }: ShellText,
  word: ShellWord,
  directory: string | undefined,
): string[] | undefined {
  const { patterns, certainty } = words.resolveWord(word, directory);
  return certainty === "unknown" || patterns.some((pattern) => pattern.includes("\0"))
    ? undefined
    : patterns.map(unescapeGlob);
}

/** Returns the environment of `invocation`. Without one, or for `source`, it returns all of the shell's variables. */
export function listVariables(
  shellText: ShellText,
  invocation?: Invocation,
  directory?: string,
): Map<string, ShellValue> {
  const { text, graph, words, inheritedVariables } = shellText;
  const variables = new Map(inheritedVariables);
  const outermost = invocation && (listParents(invocation)[0] ?? invocation);
  const exportedNames =
    exportedNamesByText.get(shellText) ??
    new Set(
      graph.invocations.flatMap(({ name, operands }) =>
        name === "export" ? operands.map((word) => word.text) : [],
      ),
    );
  exportedNamesByText.set(shellText, exportedNames);
  const assignedNames = new Set<string>();
  for (const { name, value, start, end } of graph.assignments) {
    if (invocation && start > invocation.start) continue;
    const isVisible =
      !outermost ||
      invocation.name === "source" ||
      variables.has(name) ||
      exportedNames.has(name) ||
      /\bexport [^;&|\n]*$/.test(text.slice(Math.max(0, start - 200), start)) ||
      !/[;&|]|[^\\]\n|^\n/.test(text.slice(end, outermost.start));
    if (!isVisible) continue;
    // Which of several assignments applies depends on the control flow.
    variables.set(name, assignedNames.has(name) ? undefined : words.resolveText(value, directory));
    assignedNames.add(name);
  }
  return variables;
}

/** Whether `word` is `"$@"`. */
export function isArgumentList({ text, isStatic }: ShellWord): boolean {
  return !isStatic && /^\$(?:[@*]|\{[@*]\})$/.test(text);
}

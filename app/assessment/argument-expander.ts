import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import { type FlowNode, getPlaceholder, type Invocation, type ShellWord } from "../analysis/graph/model.ts";
import type { ShellValue } from "../analysis/graph/shell-state.ts";
import { TEMPORARY_PATH_PREFIX, WordResolver } from "../analysis/paths/word-resolver.ts";
import type { ArgumentFact } from "../protocol/request-facts.ts";
import { hasWildcard, unescapeGlob } from "../text/globs.ts";
import { hasUnquotedExpansion } from "./shell-text.ts";

export const MAX_WORD_LENGTH = 1024;
export const ANY_ARGUMENTS: ArgumentFact = { text: "", candidates: ["*"], expandsTo: "words" };
const MAX_VALUE_COUNT = 16;
/** One long value may be expanded many times. Past this many characters in all, a text's expansions are unknown. */
const MAX_EXPANDED_LENGTH = 100_000;

/** Gives the words of one text the values that its programs will get. It reads no disk, so a glob stays a pattern. */
export class ArgumentExpander {
  readonly #resolver: WordResolver;
  readonly #scriptArgs: readonly ShellValue[] | undefined;
  #remainingLength = MAX_EXPANDED_LENGTH;

  /** `scriptArgs` is the value of `"$@"`, if that is known. */
  constructor(graph: DataFlowGraph, scriptArgs: readonly ShellValue[] | undefined) {
    this.#resolver = new WordResolver(graph, { cwd: undefined, home: "~", maxValueCount: MAX_VALUE_COUNT });
    this.#scriptArgs = scriptArgs;
  }

  /** Expands `words`, and adds what `xargs` or `find -exec` supplies to `invocation`. */
  expandArguments(words: ShellWord[], invocation: Invocation): ArgumentFact[] {
    const args = words.flatMap((word) => this.expandWord(word));
    const placeholder = getPlaceholder(invocation);
    if (placeholder === undefined) return args;
    const source = invocation.argumentSource!;
    const expandsTo = source.kind === "call" || isFindOutput(source) ? "operand" : undefined;
    if (!args.some(({ text }) => text.includes(placeholder)))
      return [...args, { ...ANY_ARGUMENTS, expandsTo: expandsTo ?? "words" }];
    return args.map((word) =>
      word.text.includes(placeholder)
        ? { text: word.text, candidates: [word.text.replaceAll(placeholder, "*")], expandsTo }
        : word,
    );
  }

  expandWord(word: ShellWord): ArgumentFact[] {
    const text = word.text.slice(0, MAX_WORD_LENGTH);
    if (word.fragments.every(({ kind }) => kind === "verbatim" || kind === "decoded")) return [{ text }];
    if (this.#remainingLength <= 0) return [{ ...ANY_ARGUMENTS, text }];
    if (text === "$@" && this.#scriptArgs) {
      this.#remainingLength -= this.#scriptArgs.join(" ").length;
      return this.#scriptArgs.map(toScriptArgument);
    }
    const { patterns, guesses, certainty } = this.#resolver.resolveWord(word);
    this.#remainingLength -= patterns.join(" ").length + guesses.join(" ").length;
    const isSplit = hasUnquotedExpansion(word) || /^\$\{?(?:@|\w+\[@\])/.test(text);
    if (certainty === "unknown") {
      const candidate = word.fragments
        .map((fragment) =>
          fragment.kind === "expansion" || fragment.kind === "pattern" ? "*" : fragment.text,
        )
        .join("")
        .slice(0, MAX_WORD_LENGTH);
      return [
        {
          text,
          candidates: [candidate],
          expandsTo: isSplit && /^\*+$/.test(candidate) ? "words" : undefined,
        },
      ];
    }
    if (certainty === "superset")
      return [{ text, candidates: patterns.map(toCandidate), expandsTo: isSplit ? "words" : undefined }];
    // A quoted word that is empty is still an argument.
    return (patterns.length > 0 || isSplit ? patterns : [""]).map((pattern) => {
      const value = unescapeGlob(pattern).slice(0, MAX_WORD_LENGTH);
      return hasWildcard(pattern) || pattern.startsWith(TEMPORARY_PATH_PREFIX)
        ? { text: value, candidates: [toCandidate(pattern)], expandsTo: "operand" }
        : { text: value };
    });
  }
}

/** Whether `node` carries only the paths that `find` prints, none of which starts with a dash. */
function isFindOutput(node: FlowNode, depth = 0): boolean {
  if (node.kind === "stream")
    return depth < 4 && node.from.length === 1 && isFindOutput(node.from[0]!, depth + 1);
  return (
    node.kind === "call" &&
    node.name === "find" &&
    !node.args.some(({ text }) => /^-(?:f?printf|exec|ok|ls)/.test(text))
  );
}

export function toScriptArgument(value: ShellValue): ArgumentFact {
  return value === undefined ? ANY_ARGUMENTS : { text: value.slice(0, MAX_WORD_LENGTH) };
}

/** Converts `glob` to a pattern that matches at least as much, and has no other wildcard than `*`. */
function toCandidate(glob: string): string {
  return glob
    .slice(0, MAX_WORD_LENGTH)
    .replaceAll(/\\(.)|\?|\[[^\]]*\]/gs, (_match, literal?: string) => literal ?? "*");
}
